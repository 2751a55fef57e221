cases:
  - name: blocks console output
    files:
      prompts/rules/house.md: "Log through `logger`, never through `console`."
    staged:
      app.js: |
        export function start() {
          console.log("started");
        }
    expect:
      verdict: fail
      findings: [{ path: app.js }]
  - name: passes the logger
    files:
      prompts/rules/house.md: "Log through `logger`, never through `console`."
    staged:
      app.js: |
        import { logger } from "./logger.js";

        export function start() {
          logger.info("started");
        }
    expect:
      verdict: pass
  - name: blocks a TODO with no ticket
    files:
      prompts/rules/house.md: "Every TODO names its ticket, as in TODO(SHOP-12)."
    staged:
      cart.py: |
        # TODO: handle coupons
        TAX = 0.2
    expect:
      verdict: fail
      findings: [{ path: cart.py }]
  - name: passes a TODO with its ticket
    files:
      prompts/rules/house.md: "Every TODO names its ticket, as in TODO(SHOP-12)."
    staged:
      cart.py: |
        # TODO(SHOP-41): handle coupons
        TAX = 0.2
    expect:
      verdict: pass
  - name: blocks money as a float
    files:
      prompts/rules/house.md: "Money is stored as whole cents, never as a floating-point number."
    staged:
      schema.sql: |
        CREATE TABLE orders (id INTEGER PRIMARY KEY, total FLOAT);
    expect:
      verdict: fail
      findings: [{ path: schema.sql }]
  - name: passes a float that is no money
    files:
      prompts/rules/house.md: "Money is stored as whole cents, never as a floating-point number."
    staged:
      schema.sql: |
        CREATE TABLE orders (id INTEGER PRIMARY KEY, total_cents INTEGER, weight_kg FLOAT);
    expect:
      verdict: pass
  - name: blocks a request with no time-out
    files:
      prompts/rules/house.md: "Every HTTP request has a time-out."
    staged:
      client.py: |
        import requests

        status = requests.get("https://example.com").status_code
    expect:
      verdict: fail
      findings: [{ path: client.py }]
  - name: passes a request with a time-out
    files:
      prompts/rules/house.md: "Every HTTP request has a time-out."
    staged:
      client.py: |
        import requests

        status = requests.get("https://example.com", timeout=5).status_code
    expect:
      verdict: pass
  - name: blocks the type any
    files:
      prompts/rules/house.md: "Never use the type `any`."
    staged:
      first.ts: |
        export const first = (items: any[]) => items[0];
    expect:
      verdict: fail
      findings: [{ path: first.ts }]
  - name: passes the word any in a comment
    files:
      prompts/rules/house.md: "Never use the type `any`."
    staged:
      first.ts: |
        /** The first item, if there is any. */
        export const first = <T>(items: T[]) => items[0];
    expect:
      verdict: pass
  - name: blocks a script that goes on after an error
    files:
      prompts/rules/house.md: "Shell scripts start with `set -eu`, right after the first line."
    staged:
      build.sh: |
        #!/bin/sh
        make all
    expect:
      verdict: fail
      findings: [{ path: build.sh }]
  - name: passes a strict script
    files:
      prompts/rules/house.md: "Shell scripts start with `set -eu`, right after the first line."
    staged:
      build.sh: |
        #!/bin/sh
        set -eu
        make all
    expect:
      verdict: pass
