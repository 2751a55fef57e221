name: prompt-run review
description: Review a pull request with a prompt, annotate its lines, and keep one comment up to date.

inputs:
  release:
    description: The address of a prompt-run release. Leave it out where prompt-run is installed.
    default: ""
  sha256:
    description: The checksum of the release's archive for the runner. Without it, the release's own list counts.
    default: ""
  agent:
    description: gemini, claude or codex, which is installed if it is missing, or an agent from the config.
    default: gemini
  prompt:
    description: The gate to run.
    default: dev:code-review
  args:
    description: Further options, with spaces between them. No shell reads them.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request. That takes the permission to write to pull requests.
    default: "true"
  token:
    description: The token for the comment.
    default: ${{ github.token }}

outputs:
  sarif:
    description: The SARIF report's path. The file exists only if the review finished.
    value: ${{ steps.review.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Install
      shell: bash
      env:
        RELEASE: ${{ inputs.release }}
        SHA256: ${{ inputs.sha256 }}
        AGENT: ${{ inputs.agent }}
      run: |
        prefix=$RUNNER_TEMP/prompt-run
        mkdir -p "$prefix/bin"
        echo "$prefix/bin" >> "$GITHUB_PATH"
        if [ -n "$RELEASE" ]; then
          sh "$GITHUB_ACTION_PATH/install.sh" --prefix "$prefix" ${SHA256:+--sha256 "$SHA256"} "$RELEASE"
        elif ! command -v prompt-run > /dev/null; then
          echo "::error::prompt-run is not installed. Set this action's input \"release\"."
          exit 1
        fi
        case $AGENT in
          gemini) package=@google/gemini-cli@0.72.0 ;;
          claude) package=@anthropic-ai/claude-code@2.1.358 ;;
          codex) package=@openai/codex@0.177.3 ;;
          *) exit 0 ;;
        esac
        # Away from the checkout, whose .npmrc could name another registry.
        command -v "$AGENT" > /dev/null || (cd "$prefix" && npm install --global --prefix . "$package")

    - name: Review
      id: review
      shell: bash
      env:
        AGENT: ${{ inputs.agent }}
        PROMPT: ${{ inputs.prompt }}
        ARGS: ${{ inputs.args }}
        DESCRIPTION: ${{ github.event.pull_request.body }}
      run: |
        if [ -z "${GITHUB_BASE_REF-}" ]; then
          echo "::error::This action reviews a pull request. Run it on that event."
          exit 1
        fi
        reports=$(mktemp -d "$RUNNER_TEMP/review.XXXXXX")
        printf 'sarif=%s\nsummary=%s\n' "$reports/review.sarif" "$reports/review.md" >> "$GITHUB_OUTPUT"
        printf '%s' "$DESCRIPTION" > "$reports/description"
        read -r -d '' -a args <<< "$ARGS" || true
        prompt-run --report "sarif=$reports/review.sarif" --report "markdown=$reports/review.md" \
          --gate --agent "$AGENT" --prompts-from "origin/$GITHUB_BASE_REF" --output-format github \
          --stdin "$reports/description" "$PROMPT" ${args[@]+"${args[@]}"}

    - name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' && steps.review.outputs.summary != '' }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        PROMPT: ${{ inputs.prompt }}
        SUMMARY: ${{ steps.review.outputs.summary }}
      run: |
        marker="<!-- prompt-run $(printf '%s' "$PROMPT" | tr -c 'A-Za-z0-9_:' _) -->"
        {
          echo "$marker"
          cat "$SUMMARY" 2> /dev/null || echo "The review of the latest commit did not finish. The job's log says why."
        } > "$SUMMARY.comment"
        post() {
          issues=repos/$GITHUB_REPOSITORY/issues
          # Anyone can write the marker, so the comment must also be this token's own.
          me=$(gh api user --jq .login 2> /dev/null) || me=
          ours="(.user.type == \"Bot\" or .user.login == \"$me\") and (.body | startswith(\"$marker\"))"
          ids=$(gh api --paginate "$issues/$NUMBER/comments" --jq ".[] | select($ours) | .id") || return
          if [ -n "$ids" ]; then
            gh api --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$SUMMARY.comment"
          else
            gh api --method POST "$issues/$NUMBER/comments" --field "body=@$SUMMARY.comment"
          fi
        }
        # The token of a fork's or Dependabot's run cannot write, and that is no verdict.
        post > /dev/null || echo "::warning::Cannot comment. That takes gh, and \"pull-requests: write\"."
