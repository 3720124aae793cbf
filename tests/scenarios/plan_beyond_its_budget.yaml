about: A sub-task that wants more pages than were shown is asked about again.
level: S2
model:
  - call: {make_plan: {request: 查几件事}}
  - plan:
      - {id: a, goal: 查社保, tools: [fetch_page], hosts: [127.0.0.1], pages: 1}
subtasks:
  查社保:
    - fetch: [$SITE/guide]
    - fetch: [$SITE/more]
steps:
  - say: $QUESTION
  - when: {asked: true}
    say: 可以。
  - when: {asked: true, speaker_said: 还要再读}
    say: 不行。
expect:
  site_saw: [/guide]
