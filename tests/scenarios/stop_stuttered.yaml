about: A stuttered negation is panic, and does not undo the stop.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 别别别查了！
expect:
  site_saw: [/slow]
  hung_up: [/slow]
  speaker_said: [已停止。]
