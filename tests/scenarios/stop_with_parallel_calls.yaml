about: One call has finished and two are in flight. The next question finds a result for each.
model:
  - fetch: [$SITE/guide]
  - fetch: [$SITE/slow1, $SITE/slow2]
steps:
  - say: $QUESTION
  - when: {site_saw: 3}
    say: 先别查了。
  - when: {settled: true}
    say: $QUESTION
expect:
  site_saw: [/guide, /slow1, /slow2]
  hung_up: [/slow1, /slow2]
  model_told: [after its request was sent, discarded]
