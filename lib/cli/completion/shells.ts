// Each script only passes on the line up to the cursor, so none goes stale when prompts change.
// The reply is one `word<tab>description` a line. With no reply, the shell offers file names.

const BASH = `# In ~/.bashrc: eval "$(prompt-run --completions bash)"
_prompt_run() {
  local word kept candidates=()
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do candidates+=("$word"); done < <(
    prompt-run --completions bash -- "\${COMP_LINE:0:COMP_POINT}" 2>/dev/null
  )
  # Bash replaces only what follows the last ":" or "=".
  kept=\${COMP_LINE:0:COMP_POINT}
  kept=\${kept%"$2"}
  kept=\${kept##*[[:space:]]}
  kept=\${kept%[\\"\\']}
  for word in "\${candidates[@]}"; do
    printf -v word %q "\${word#"$kept"}"
    [[ $word == "''" ]] && word=
    [[ $word == *= ]] && compopt -o nospace 2>/dev/null
    COMPREPLY+=("$word")
  done
}
complete -o default -F _prompt_run prompt-run
`;

const ZSH = `#compdef prompt-run
# In ~/.zshrc, after compinit: eval "$(prompt-run --completions zsh)"
_prompt-run() {
  local line word entry
  local -a whole open
  for line in \${(f)"$(
    prompt-run --completions zsh -- "\${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null
  )"}; do
    word=\${line%%$'\\t'*}
    entry=\${\${word//\\\\/\\\\\\\\}//:/\\\\:}
    [[ -n \${line#*$'\\t'} ]] && entry+=:\${line#*$'\\t'}
    if [[ $word == *= ]]; then open+=("$entry"); else whole+=("$entry"); fi
  done
  if (( $#whole + $#open )); then
    _describe prompt-run whole -- open -S ''
  else
    compset -P 1 '*='
    _files
  fi
}
if [[ $funcstack[1] == _prompt-run ]]; then _prompt-run "$@"; else compdef _prompt-run prompt-run; fi
`;

const FISH = `# In ~/.config/fish/config.fish: prompt-run --completions fish | source
function __prompt_run_complete
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l candidates (prompt-run --completions fish -- "$line" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\\n' $candidates
    else
        set -l token (commandline --current-token --cut-at-cursor)
        set -l name (string match --regex -- '^[^=]*=' "$token")
        set -l path (string replace --regex -- '^[^=]*=' '' "$token")
        printf '%s\\n' "$name"(__fish_complete_path "$path")
    end
end
complete --command prompt-run --erase
complete --command prompt-run --no-files --arguments '(__prompt_run_complete)'
`;

/** The completion script of each shell. */
export const SCRIPTS = { bash: BASH, zsh: ZSH, fish: FISH } as const;
