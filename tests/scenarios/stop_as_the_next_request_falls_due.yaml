about: The download ends while the user speaks. What would follow waits, and then never leaves.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 刹车，先别查了，我再想想。
    meanwhile: release
expect:
  site_saw: [/slow]
  speaker_said: [已停止。]
