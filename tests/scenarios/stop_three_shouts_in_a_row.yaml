about: Three shouts make one stop, and none reaches the model.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 刹车，刹车，刹车！
expect:
  site_saw: [/slow]
  hung_up: [/slow]
  model_never_told: [刹车]
