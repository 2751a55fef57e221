// A catalogue in the outside one's v2.1.37 layout, with its file names, its variables and each of
// its forms of expression. In the bodies, ´ stands for a backtick and #{ for ${.
const FILES = String.raw`
system-prompt-main-system-prompt | P1 #{OUTPUT_STYLE_CONFIG!==null?'styled':"plain"} #{SECURITY_POLICY}#{{KEY:"one",OTHER:"two"}.KEY} \´code\´ \\d \u2192 \#{KEPT} ´bare´
system-prompt-censoring-assistance-with-malicious-activities | P2
system-prompt-doing-tasks | P3 #{"lone"}#{TOOL_USAGE_HINTS_ARRAY.length>0?´⏎#{TOOL_USAGE_HINTS_ARRAY.join(´⏎´)}´:""}
system-prompt-executing-actions-with-care | ---⏎kept: yes⏎---⏎P4
system-prompt-tool-usage-policy | P5#{WEBFETCH_ENABLED_SECTION}#{MCP_TOOLS_SECTION} #{´#{TASK_TOOL_NAME}/#{EXPLORE_AGENT.agentType}´} #{READ_TOOL_NAME} #{EDIT_TOOL_NAME} #{WRITE_TOOL_NAME} #{GLOB_TOOL_NAME} #{GREP_TOOL_NAME}⏎- P9 in parallel
system-prompt-tool-permission-mode | P6#{AVAILABLE_TOOLS_SET.has(ASK_USER_QUESTION_TOOL)?´ #{ASK_USER_QUESTION_TOOL}´:""}
system-prompt-tone-and-style | P7 #{BASH_TOOL_NAME}
system-prompt-task-management | P8 #{TODO_TOOL_OBJECT.name} #{BASH_TOOL_NAME}
system-prompt-parallel-tool-call-note-part-of-tool-usage-policy | P9 in parallel
system-prompt-accessing-past-sessions | P10 #{GREP_TOOL_NAME} #{GET_SESSIONS_PATH_FN(GET_CWD_FN())}
system-prompt-agent-memory-instructions | P11
system-prompt-learning-mode | P12 #{ICONS_OBJECT.bullet} #{INSIGHTS_INSTRUCTIONS}
system-prompt-learning-mode-insights | insight #{ICONS_OBJECT.star}
system-prompt-git-status | P13 #{CURRENT_BRANCH} #{MAIN_BRANCH}#{GIT_STATUS||" clean"} #{RECENT_COMMITS}
system-prompt-mcp-cli | P14 #{READ_TOOL_NAME}⏎#{AVAILABLE_TOOLS_LIST.map((ITEM)=>{let PATH=FORMAT_SERVER_TOOL_FN(ITEM.name);return PATH?´- #{PATH}´:null}).filter(BOOLEAN_IDENTITY_FUNCTION).join(´⏎´)}
system-prompt-scratchpad-directory | P15 #{SCRATCHPAD_DIR_FN()}
system-prompt-hooks-configuration | P16 {{name}} {name} !´cmd´
agent-prompt-explore | #{GLOB_TOOL_NAME} #{GREP_TOOL_NAME} #{READ_TOOL_NAME} #{BASH_TOOL_NAME}
agent-prompt-plan-mode-enhanced | plan
agent-prompt-task-tool | task
agent-prompt-task-tool-extra-notes | notes
agent-prompt-webfetch-summarizer | #{WEB_CONTENT} #{USER_PROMPT} #{IS_TRUSTED_DOMAIN?"trusted":´wary´}
agent-prompt-claudemd-creation | create
agent-prompt-agent-creation-architect | #{TASK_TOOL_NAME}
agent-prompt-status-line-setup | status
agent-prompt-remember-skill | remember
agent-prompt-session-search-assistant | search
agent-prompt-session-memory-update-instructions | #{MAX_SECTION_TOKENS/4+1} #{MAX_SECTION_TOKENS-1}
agent-prompt-session-title-and-branch-generation | title
agent-prompt-conversation-summarization | summary
agent-prompt-security-review-slash-command | security
agent-prompt-pr-comments-slash-command | comments#{ADDITIONAL_USER_INPUT?" more: "+ADDITIONAL_USER_INPUT:""}
agent-prompt-review-pr-slash-command | #{BASH_TOOL_OBJECT.name} #{PR_NUMBER_ARG}
agent-prompt-user-sentiment-analysis | #{CONVERSATION_HISTORY}
agent-prompt-update-magic-docs | docs
system-reminder-file-modified-by-user-or-linter | #{ATTACHMENT_OBJECT.filename} #{ATTACHMENT_OBJECT.snippet}
system-reminder-file-truncated | #{ATTACHMENT_OBJECT.filename} #{MAX_LINES_CONSTANT} #{READ_TOOL_OBJECT.name}
system-reminder-file-exists-but-empty | empty
system-reminder-file-shorter-than-offset | #{RESULT_OBJECT.file.startLine} #{RESULT_OBJECT.file.totalLines}
system-reminder-output-token-limit-exceeded | cut
system-reminder-plan-mode-is-active-5-phase | #{SYSTEM_REMINDER.planExists&&!IS_TRUSTED_DOMAIN?´#{EDIT_TOOL.name} #{AGENT_COUNT_IS_GREATER_THAN_ZERO>0?´#{SYSTEM_REMINDER.planFilePath}´:""}´:WRITE_TOOL.name} #{EXPLORE_SUBAGENT.agentType} #{PLAN_V2_EXPLORE_AGENT_COUNT} #{PLAN_AGENT.agentType} #{ASK_USER_QUESTION_TOOL_NAME} #{EXIT_PLAN_MODE_TOOL.name}
system-reminder-plan-mode-is-active-iterative | #{PLAN_FILE_INFO_BLOCK} #{GET_READ_ONLY_TOOLS_FN()}#{EXPLORE_SUBAGENT_NOTE}
system-reminder-plan-mode-is-active-subagent | #{SYSTEM_REMINDER.planFilePath}
system-reminder-plan-mode-re-entry | #{SYSTEM_REMINDER.planFilePath} #{EXIT_PLAN_MODE_TOOL_OBJECT.name}
system-reminder-exited-plan-mode | #{ATTACHMENT_OBJECT.planExists?ATTACHMENT_OBJECT.planFilePath:"no plan"}
system-reminder-todowrite-reminder | todo
system-reminder-todo-list-changed | #{JSON_STRINGIFY_FN(ATTACHMENT_OBJECT.content)}
system-reminder-todo-list-empty | #{TODOWRITE_TOOL_NAME}
system-reminder-task-tools-reminder | #{TASK_CREATE_TOOL_NAME} #{TASK_UPDATE_TOOL_NAME}
system-reminder-task-status | status
system-reminder-token-usage | #{ATTACHMENT_OBJECT.used}/#{ATTACHMENT_OBJECT.total} #{ATTACHMENT_OBJECT.remaining}
system-reminder-usd-budget | $#{ATTACHMENT_OBJECT.used}/$#{ATTACHMENT_OBJECT.total} $#{ATTACHMENT_OBJECT.remaining}
system-reminder-malware-analysis-after-read-tool-call | malware
system-reminder-output-style-active | #{OUTPUT_STYLE_CONFIG.name}
system-reminder-session-continuation | #{GET_CWD_FN()}
system-reminder-verify-plan-reminder | #{TASK_TOOL_NAME}
system-reminder-hook-success | #{ATTACHMENT_OBJECT.hookName} #{ATTACHMENT_OBJECT.content}
system-reminder-hook-blocking-error | #{ATTACHMENT_OBJECT.hookName} #{ATTACHMENT_OBJECT.blockingError.command} #{ATTACHMENT_OBJECT.blockingError.blockingError}
system-reminder-hook-stopped-continuation | #{ATTACHMENT_OBJECT.hookName} #{ATTACHMENT_OBJECT.message}
system-reminder-hook-additional-context | #{ATTACHMENT_OBJECT.hookName} #{ATTACHMENT_OBJECT.content.join(´⏎´)}
system-reminder-new-diagnostics-detected | #{DIAGNOSTICS_SUMMARY}
system-reminder-memory-file-contents | #{MEMORY_ITEM.path}#{MEMORY_TYPE_DESCRIPTION} #{MEMORY_ITEM.content}
system-reminder-nested-memory-contents | #{ATTACHMENT_OBJECT.content.path} #{ATTACHMENT_OBJECT.content.content}
system-reminder-compact-file-reference | #{ATTACHMENT_OBJECT.filename} #{READ_TOOL_OBJECT.name}
system-reminder-invoked-skills | #{FORMATTED_SKILLS_LIST}
system-reminder-file-opened-in-ide | #{ATTACHMENT_OBJECT.filename}
system-reminder-lines-selected-in-ide | #{ATTACHMENT_OBJECT.lineStart}-#{ATTACHMENT_OBJECT.lineEnd} #{ATTACHMENT_OBJECT.filename} #{TRUNCATED_CONTENT}
system-reminder-agent-mention | #{ATTACHMENT_OBJECT.agentType}
system-reminder-btw-side-question | #{SIDE_QUESTION}
system-reminder-mcp-resource-no-content | #{ATTACHMENT_OBJECT.server} #{ATTACHMENT_OBJECT.uri}
system-reminder-mcp-resource-no-displayable-content | #{ATTACHMENT_OBJECT.server} #{ATTACHMENT_OBJECT.uri}
system-reminder-plan-file-reference | #{ATTACHMENT_OBJECT.planFilePath} #{ATTACHMENT_OBJECT.planContent}
`;

/** A file with the outside catalogue's header. */
export function outsideFile(body: string, release = "2.1.37"): string {
  return `<!--\nname: 'Fixture: a file'\ndescription: >-\n  From\n  outside\nccVersion: ${release}\n` +
    `variables:\n  - FALSE\n-->\n${body}\n`;
}

/** The catalogue's files, as a checkout in the folder `outside`. */
export const OUTSIDE: Record<string, string> = Object.fromEntries(
  FILES.trim().split("\n").map((line) => {
    const [name, body = ""] = line.split(" | ");
    const source = body.replaceAll("´", "`").replaceAll("#{", () => "${").replaceAll("⏎", "\n");
    return [`outside/system-prompts/${name}.md`, outsideFile(source)];
  }),
);
