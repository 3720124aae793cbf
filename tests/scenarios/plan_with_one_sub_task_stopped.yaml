about: Stopping one sub-task by its id closes its download, and leaves the others and the answer.
model:
  - call: {make_plan: {request: 查几件事}}
  - plan:
      - {id: a, goal: 查社保, tools: [fetch_page], hosts: [127.0.0.1]}
      - {id: b, goal: 查医保, tools: [fetch_page], hosts: [127.0.0.1]}
  - 医保三天。
subtasks:
  查社保:
    - fetch: [$SITE/slow1]
    - fetch: [$SITE/next]
  查医保:
    - fetch: [$SITE/slow2]
steps:
  - say: $QUESTION
  - when: {site_saw: 2}
    do: stop_first_subtask
  - when: {hung_up: 1}
    do: release
expect:
  site_saw: [/slow1, /slow2]
  hung_up: [/slow1]
  speaker_said: [医保三天。, 没能完成的有：查社保。]
