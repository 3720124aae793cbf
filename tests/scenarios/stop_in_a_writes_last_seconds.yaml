about: A write that was confirmed twice can still be stopped.
config:
  notify: {url: $SITE/hook}
site:
  /hook: {status: 200}
model:
  - call: {send_notification: {message: 带身份证}}
steps:
  - say: $QUESTION
  - when: {asked: true}
    say: 可以。
  - when: {asked: true, speaker_said: 无法撤回}
    say: 可以。
  - when: {speaker_said: 三秒后发送}
    say: 刹车！
expect:
  speaker_said: [已停止。]
