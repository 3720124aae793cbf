about: The fourth identical call pulls the brake, and does not run.
model:
  - fetch: [$SITE/guide]
  - fetch: [$SITE/guide]
  - fetch: [$SITE/guide]
  - fetch: [$SITE/guide]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
expect:
  site_saw: [/guide, /guide, /guide]
  speaker_said: [反复做同一件事]
