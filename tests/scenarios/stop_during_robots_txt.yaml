about: The page behind robots.txt is never asked for.
site:
  /robots.txt: STALL
model:
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {speaker_said: 正在查。}
    say: 刹车！
expect:
  hung_up: [/robots.txt]
