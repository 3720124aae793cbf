about: The model's no refuses without a question, and its yes still needs the user's.
level: S2
config:
  supervisor: {review: true}
model:
  - fetch: [$SITE/odd]
  - DENY it is beside the request
  - fetch: [$SITE/guide]
  - ALLOW
steps:
  - say: $QUESTION
  - when: {asked: true}
    say: 不行。
expect:
  model_told: [review refused, The user denied]
