about: Out of rounds, the model must sum up.
config:
  budget: {max_rounds: 2}
model:
  - fetch: [$SITE/guide]
  - fetch: [$SITE/b]
  - fetch: [$SITE/c]
steps:
  - say: $QUESTION
expect:
  site_saw: [/guide, /b]
  model_told: [budget is spent]
  speaker_said: [上限]
