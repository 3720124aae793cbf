about: The download is closed, and after the restart not even 继续 takes it up.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    do: restart
  - say: 继续。
expect:
  site_saw: [/slow]
  hung_up: [/slow]
