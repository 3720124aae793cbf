about: The task goes on where it was.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 等一下。
  - do: release
  - when: {settled: true}
    say: 继续。
expect:
  site_saw: [/slow, /guide]
