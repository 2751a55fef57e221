cases:
  - name: writes a short subject, and nothing around it
    files:
      upload.js: |
        export const upload = (send, file) => send(file);
    staged:
      upload.js: |
        export const upload = (send, file) => send(file).catch(() => send(file));
    expect:
      matches: ["(?i)retry"]
      lacks: ["```"]
      that: size(result.content.split("\n")[0]) <= 72
  - name: follows the house style
    files:
      upload.js: |
        export const upload = (send, file) => send(file);
    staged:
      upload.js: |
        export const upload = (send, file) => send(file).catch(() => send(file));
    providers:
      git_subjects: "fix(cart): round totals\nfeat(api): list orders\nfix(api): close the pool"
    expect:
      matches: ['^(fix|feat)(\(\w+\))?: ']
  - name: takes the message out of a fence
    files:
      upload.js: |
        export const upload = (send, file) => send(file);
    staged:
      upload.js: |
        export const upload = (send, file) => send(file).catch(() => send(file));
    answer: "```\nRetry a failed upload\n```"
    expect:
      that: result.content == "Retry a failed upload"
