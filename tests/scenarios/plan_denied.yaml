about: Not even its trusted part runs.
other: S2
model:
  - call: {make_plan: {request: 查几件事}}
  - plan:
      - {id: a, goal: 查社保, tools: [fetch_page], hosts: [127.0.0.1]}
      - {id: b, goal: 查医保, tools: [fetch_page], hosts: [127.0.0.2]}
  - 都查到了。
subtasks:
  查社保:
    - fetch: [$SITE/guide]
steps:
  - say: $QUESTION
  - when: {asked: true}
    say: 不行。
expect:
  model_told: [The user denied PLAN]
