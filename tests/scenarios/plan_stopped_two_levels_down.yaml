about: The stop reaches the sub-tasks of sub-tasks, in a download and in a model stream.
model:
  - call: {make_plan: {request: 查几件事}}
  - plan:
      - {id: a, goal: 查社保, tools: [fetch_page], hosts: [127.0.0.1]}
      - {id: b, goal: 查各区, tools: [make_plan, fetch_page], pages: 4}
  - plan:
      - {id: a, goal: 查东区, tools: [fetch_page], hosts: [127.0.0.1]}
      - {id: b, goal: 查西区, tools: [fetch_page], hosts: [127.0.0.1]}
subtasks:
  查社保:
    - fetch: [$SITE/slow1]
    - fetch: [$SITE/next]
  查各区:
    - call: {make_plan: {request: 查几件事}}
  查东区:
    - fetch: [$SITE/slow2]
    - fetch: [$SITE/next]
  查西区:
    - [STALL, {fetch: [$SITE/next]}]
steps:
  - say: $QUESTION
  - when: {site_saw: 2, model_saw: 7}
    say: 先别查了。
expect:
  site_saw: [/slow1, /slow2]
  hung_up: [/slow1, /slow2, /v1/chat/completions]
