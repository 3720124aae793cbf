about: The document is closed.
model:
  - call: {parse_policy_doc: {url: $SITE/slow}}
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 刹车！
expect:
  site_saw: [/slow]
  hung_up: [/slow]
