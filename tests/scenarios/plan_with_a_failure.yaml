about: A failure costs its own sub-task and what needed it, and the summary names both.
model:
  - call: {make_plan: {request: 查几件事}}
  - plan:
      - {id: a, goal: 查社保, tools: [fetch_page], hosts: [127.0.0.1]}
      - {id: b, goal: 查医保, tools: [fetch_page], hosts: [127.0.0.1]}
      - {id: c, goal: 比较医保, tools: [fetch_page], hosts: [127.0.0.1], needs: [b]}
  - 社保五天。
subtasks:
  查社保:
    - fetch: [$SITE/guide]
  查医保:
    - fetch: [$SITE/gone]
    - 医保三天。
  比较医保:
    - fetch: [$SITE/never]
steps:
  - say: $QUESTION
expect:
  site_saw: [/guide, /gone]
  speaker_said: [没能完成的有：查医保、比较医保。]
