about: Each hop is checked afresh.
site:
  /moved: {redirect: $OTHER/guide}
model:
  - fetch: [$SITE/moved]
steps:
  - say: $QUESTION
expect:
  site_saw: [/moved]
  model_told: [not on the site list]
