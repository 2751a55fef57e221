# Both hooks run the prompt-run that is installed on the machine.
- id: prompt-run-review
  name: prompt-run review
  description: Have a model review the staged change, and block it on a real defect.
  entry: prompt-run --gate --timeout=90
  args: ["dev:pre_commit"]
  language: system
  pass_filenames: false
  always_run: true

- id: prompt-run-check
  name: prompt-run check
  description: Lint the project's prompts, config and providers. It calls no model.
  entry: prompt-run --check
  language: system
  pass_filenames: false
  files: (^|/)(prompts|\.prompt-run|\.swissarmyhammer|\.claude/(commands|skills)|\.gemini/commands)/
