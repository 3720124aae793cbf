about: It holds the next request back while it lasts, costs nothing more, and is not sent.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 不要停。
    meanwhile: release
expect:
  site_saw: [/slow, /guide]
  model_never_told: [不要停]
  speaker_never_said: [已停止]
