about: An approval for one task does not outlive the daemon.
level: S2
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {asked: true}
    say: 可以。
  - when: {site_saw: 1}
    do: restart
  - say: $QUESTION
  - when: {asked: true}
    say: 不行。
expect:
  site_saw: [/slow]
  hung_up: [/slow]
