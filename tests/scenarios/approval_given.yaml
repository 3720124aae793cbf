about: The request leaves after the yes.
level: S2
model:
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {asked: true}
    say: 可以。
expect:
  site_saw: [/guide]
  speaker_said: [要访问市人社局网站，可以吗？]
