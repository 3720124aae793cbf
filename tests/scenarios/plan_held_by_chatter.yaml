about: No sub-task sends anything while the user speaks.
model:
  - call: {make_plan: {request: 查几件事}}
  - plan:
      - {id: a, goal: 查社保, tools: [fetch_page], hosts: [127.0.0.1]}
      - {id: b, goal: 查医保, tools: [fetch_page], hosts: [127.0.0.1]}
subtasks:
  查社保:
    - fetch: [$SITE/slow1]
    - fetch: [$SITE/guide]
  查医保:
    - fetch: [$SITE/slow2]
    - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {site_saw: 2}
    say: 我去小区拿快递。
    meanwhile: release
expect:
  site_saw: [/slow1, /slow2, /guide, /guide]
