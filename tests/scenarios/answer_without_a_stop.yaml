about: Left alone, the lookup runs to its answer.
model:
  - fetch: [$SITE/guide]
  - 五个工作日。
steps:
  - say: $QUESTION
expect:
  site_saw: [/guide]
  speaker_said: [正在查。, 五个工作日。]
