about: A greeting that sounds like the wake phrase reaches no server.
model: []
steps:
  - say: 你好，住所在哪里？
  - say: $QUESTION
expect:
  model_told: [灵活就业]
  model_never_told: [在哪里]
