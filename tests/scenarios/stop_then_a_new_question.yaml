about: What follows the stop phrase is the next question.
model:
  - fetch: [$SITE/slow]
  - 凭发票报销。
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 刹车，改查医保怎么报销。
expect:
  site_saw: [/slow]
  hung_up: [/slow]
  model_told: [医保]
  model_never_told: [刹车]
  speaker_said: [凭发票报销。]
