cases:
  - name: explains a file, and cites it
    words: [limit.js]
    files:
      limit.js: |
        export const limit = (value, low, high) => Math.min(high, Math.max(low, value));
    expect:
      contains: [limit.js]
      judge: It says that the function keeps a value between two bounds.
  - name: explains a piped error
    stdin: "TypeError: Cannot read properties of undefined (reading 'map')"
    expect:
      judge: It says that map was called on a value that is undefined.
