about: Only what robots.txt allows is fetched.
site:
  /robots.txt: {text: "User-agent: *\nDisallow: /private"}
model:
  - fetch: [$SITE/private/a]
  - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
expect:
  site_saw: [/guide]
  model_told: [forbids /private/a]
