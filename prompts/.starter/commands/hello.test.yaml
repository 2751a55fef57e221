# "prompt-run --test" runs these. A case with no "answer" that checks what a model
# says is asked once, with "prompt-run --test --record", and replayed from then on.
cases:
  - name: names the topic
    args: { topic: testing }
    expect:
      prompt: { contains: [tip on testing] }
  - name: passes the answer on
    answer: Hello. Keep each commit small.
    expect:
      contains: [small]
