about: Other work goes on, and the question comes back after it.
level: S2
other: S1
model:
  - fetch: [$SITE/guide]
  - fetch: [$OTHER/guide]
steps:
  - say: $QUESTION
  - when: {asked: true}
    say: 稍后再说。
  - when: {asked: true, other_saw: 1}
    say: 可以。
expect:
  site_saw: [/guide]
  other_saw: [/guide]
