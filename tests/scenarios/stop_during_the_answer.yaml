about: The speech ends, with all that was queued, and the model stream is closed.
model:
  - [参保登记可以在户籍地或者就业地办理。参保登记可以在户籍地或者就业地办理。参保登记可以在户籍地或者就业地办理。, 参保登记可以在户籍地或者就业地办理。参保登记可以在户籍地或者就业地办理。参保登记可以在户籍地或者就业地办理。, 这是最后一句。, STALL]
steps:
  - say: $QUESTION
  - when: {speaker_said: 参保登记}
    say: 刹车！
expect:
  hung_up: [/v1/chat/completions]
  speaker_said: [已停止。]
  speaker_never_said: [最后一句]
