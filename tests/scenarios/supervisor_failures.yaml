about: Six failures in a row pull the brake.
model:
  - fetch: [$SITE/1, $SITE/2, $SITE/3]
  - fetch: [$SITE/4, $SITE/5, $SITE/6]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
expect:
  site_saw: [/1, /2, /3, /4, /5, /6]
  speaker_said: [接连多次失败]
