about: At an approval, 算了 only says no.
level: S2
model:
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {asked: true}
    say: 算了吧。
expect:
  model_told: [The user denied]
  speaker_never_said: [已停止。]
