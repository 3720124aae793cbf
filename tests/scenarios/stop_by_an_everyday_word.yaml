about: 算了 stops as a clause of its own.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 算了吧。
expect:
  site_saw: [/slow]
  hung_up: [/slow]
  speaker_said: [已停止。]
