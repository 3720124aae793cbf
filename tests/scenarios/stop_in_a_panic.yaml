about: A lone 停, three times over, stops.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 停，停，停！
expect:
  site_saw: [/slow]
  hung_up: [/slow]
  speaker_said: [已停止。]
