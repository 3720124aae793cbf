about: The search is closed, and no page follows.
site:
  /search: STALL
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 先别查了。
expect:
  site_saw: [/search]
  hung_up: [/search]
  speaker_said: [此前已搜索1次，1次被切断。]
