about: A sub-task that goes to a host outside its plan pulls the brake, though the host is trusted.
other: S1
model:
  - call: {make_plan: {request: 查几件事}}
  - plan:
      - {id: a, goal: 查社保, tools: [fetch_page], hosts: [127.0.0.1]}
subtasks:
  查社保:
    - fetch: [$SITE/guide]
    - fetch: [$OTHER/guide]
steps:
  - say: $QUESTION
expect:
  site_saw: [/guide]
  speaker_said: [偏离了已批准的计划]
