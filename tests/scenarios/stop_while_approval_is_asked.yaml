about: Nothing has left, and the receipt says so.
level: S2
model:
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {asked: true}
    say: 刹车！
expect:
  speaker_said: [1次没有发出。]
