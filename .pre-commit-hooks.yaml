# Each runs the prompt-run that is installed on the machine.
- id: prompt-run-review
  name: prompt-run review
  description: Have a model review the staged change, and block it on a real defect.
  entry: prompt-run --hook pre-commit
  args: ["dev:pre_commit"]
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  # A pass under --fail-open has a warning that must be seen.
  verbose: true

- id: prompt-run-check
  name: prompt-run check
  description: Lint the project's prompts, config and providers. It calls no model.
  entry: prompt-run --check
  language: system
  stages: [pre-commit]
  pass_filenames: false
  files: (^|/)(prompts|\.prompt-run|\.swissarmyhammer|\.claude/(commands|skills)|\.gemini/commands)/

- id: prompt-run-pre-commit
  name: prompt-run pre-commit
  description: Run what the config's "hooks" name for pre-commit.
  entry: prompt-run --hook pre-commit
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  verbose: true

- id: prompt-run-prepare-commit-msg
  name: prompt-run prepare-commit-msg
  description: Run what the config's "hooks" name for prepare-commit-msg.
  entry: prompt-run --hook prepare-commit-msg
  language: system
  stages: [prepare-commit-msg]
  always_run: true
  verbose: true

- id: prompt-run-commit-msg
  name: prompt-run commit-msg
  description: Run what the config's "hooks" name for commit-msg.
  entry: prompt-run --hook commit-msg
  language: system
  stages: [commit-msg]
  always_run: true
  verbose: true

- id: prompt-run-pre-push
  name: prompt-run pre-push
  description: Run what the config's "hooks" name for pre-push.
  entry: prompt-run --hook pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true

- id: prompt-run-test
  name: prompt-run test
  description: Replay the project's prompt tests. It calls no model.
  entry: prompt-run --test
  language: system
  stages: [pre-commit]
  pass_filenames: false
  files: (^|/)(prompts|\.prompt-run|\.swissarmyhammer|\.claude|\.agents|\.gemini)/|(^|/)(AGENTS|CLAUDE|GEMINI)\.md$
