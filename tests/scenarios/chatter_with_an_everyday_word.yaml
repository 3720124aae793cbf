about: 够了 and 算了 inside a sentence are no stop.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 时间不够了，我算了一下
  - do: release
expect:
  site_saw: [/slow, /guide]
  speaker_never_said: [已停止。, 要停下吗？]
