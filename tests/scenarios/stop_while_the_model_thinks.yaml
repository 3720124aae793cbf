about: The model stream is closed, and its late tool call never runs.
model:
  - [STALL, {fetch: [$SITE/guide]}]
steps:
  - say: $QUESTION
  - when: {model_saw: 1}
    say: 刹车！
expect:
  hung_up: [/v1/chat/completions]
  speaker_said: [已停止。]
