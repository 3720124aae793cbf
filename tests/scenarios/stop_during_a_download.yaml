about: The download is closed, and the receipt says what had left.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 刹车，先别查了，我再想想。
expect:
  site_saw: [/slow]
  hung_up: [/slow]
  speaker_said: [已停止。, 此前已访问网页2次, 1次被切断。]
