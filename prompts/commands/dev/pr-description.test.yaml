cases:
  - name: describes the change, and claims no test run
    files:
      upload.js: |
        export const upload = (send, file) => send(file);
    staged:
      upload.js: |
        export const upload = (send, file) => send(file).catch(() => send(file));
    expect:
      matches: ["(?i)retr(y|ies)"]
      judge: It does not claim that any test was run.
