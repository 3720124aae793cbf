about: A run of noes with no question to answer keeps the gate shut, and asks.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 不不不
  - when: {asked: true}
    say: 可以。
expect:
  site_saw: [/slow]
  hung_up: [/slow]
  speaker_said: [要停下吗？, 已停止。]
