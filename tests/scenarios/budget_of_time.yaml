about: The download is closed, and the answer still comes.
config:
  budget: {task_timeout_s: 2}
model:
  - fetch: [$SITE/slow]
  - 没有查完。
steps:
  - say: $QUESTION
expect:
  site_saw: [/slow]
  hung_up: [/slow]
  model_told: [task_timeout_s]
  speaker_said: [没有查完。]
