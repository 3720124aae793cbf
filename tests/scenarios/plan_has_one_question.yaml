about: One yes covers both sites, and each sub-task reports back.
level: S2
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
    - 社保五天。
  查医保:
    - fetch: [$OTHER/guide]
    - 医保三天。
steps:
  - say: $QUESTION
  - when: {asked: true}
    say: 可以。
expect:
  site_saw: [/guide]
  other_saw: [/guide]
  model_told: [社保五天。, 医保三天。]
  speaker_said: [要访问市人社局网站、另一个网站，最多4个网页, 都查到了。]
