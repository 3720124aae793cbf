about: It is not even connected to, and the model is told how the user could allow it.
model:
  - fetch: [$OTHER/guide]
steps:
  - say: $QUESTION
expect:
  model_told: [voiced allow 127.0.0.2]
