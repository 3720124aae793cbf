about: A no holds for the rest of the task.
level: S2
model:
  - fetch: [$SITE/guide]
  - fetch: [$SITE/again]
steps:
  - say: $QUESTION
  - when: {asked: true}
    say: 不行。
expect:
  model_told: [Do not propose it again]
