about: The third refusal pulls the brake.
model:
  - fetch: [$OTHER/1]
  - fetch: [$OTHER/2]
  - call: {run_shell: {}}
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
expect:
  speaker_said: [不允许的网站或工具, 已停止。]
