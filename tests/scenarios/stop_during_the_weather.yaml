about: The weather request is closed, and no forecast is asked for.
site:
  /places: STALL
model:
  - call: {get_weather: {place: 广州}}
steps:
  - say: $QUESTION
  - when: {site_saw: 1}
    say: 取消！
expect:
  site_saw: [/places]
  hung_up: [/places]
