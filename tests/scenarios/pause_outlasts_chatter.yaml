about: The end of other speech does not lift a pause.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 等一下。
  - do: release
  - when: {settled: true}
    say: 嗯，对。
expect:
  site_saw: [/slow]
  speaker_said: [已暂停。]
