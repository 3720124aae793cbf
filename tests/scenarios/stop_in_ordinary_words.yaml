about: People do not learn the phrases.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 别说了。
expect:
  site_saw: [/slow]
  hung_up: [/slow]
  speaker_said: [已停止。]
