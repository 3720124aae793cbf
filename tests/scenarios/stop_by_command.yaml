about: The command pulls the same brake.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    do: stop
expect:
  site_saw: [/slow]
  hung_up: [/slow]
  speaker_said: [已停止。]
