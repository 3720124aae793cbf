about: Asking how far it has got does not end it.
model:
  - call: {make_plan: {request: 查几件事}}
  - plan:
      - {id: a, goal: 查社保, tools: [fetch_page], hosts: [127.0.0.1]}
      - {id: b, goal: 查医保, tools: [fetch_page], hosts: [127.0.0.1]}
  - 都查到了。
subtasks:
  查社保:
    - 社保五天。
  查医保:
    - fetch: [$SITE/slow]
steps:
  - say: $QUESTION
  - when: {site_saw: 1, model_saw: 4}
    say: 查到哪了？
  - when: {speaker_said: 还剩}
    do: release
expect:
  site_saw: [/slow]
  speaker_said: [一共2项，完成了1项，还剩1项。, 都查到了。]
