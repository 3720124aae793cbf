about: A stop phrase counts wherever it stands in a sentence.
model:
  - fetch: [$SITE/slow]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 哎呀不对，先别查了，我再想想。
expect:
  site_saw: [/slow]
  hung_up: [/slow]
