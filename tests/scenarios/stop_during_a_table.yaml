about: Both open documents are closed, and the rest are never asked for.
config:
  search: {provider: null, sources: [$SITE/list]}
  budget: {max_parallel_calls: 2, request_timeout_s: 60}
site:
  /list: {list: [/slow1, /slow2, /a, /b, /c]}
steps:
  - say: 你好助手，把最近一个月的政策文件整理成表格。
  - when: {site_saw: 3}
    say: 刹车！
expect:
  site_saw: [/list, /slow1, /slow2]
  hung_up: [/slow1, /slow2]
  speaker_never_said: [整理成表格]
