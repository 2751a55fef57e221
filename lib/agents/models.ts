/** The CLI that a model id belongs to, so that a prompt's `model` never goes to the other one. */
export function familyOfModel(id: string): "claude" | "gemini" | undefined {
  // Bedrock and gateways put a region or a vendor first: `us.anthropic.claude-…`.
  if (/(^|[./:])claude(-|$)/i.test(id)) return "claude";
  if (/^(opus|sonnet|haiku|fable|opusplan|inherit)([-[\d].*)?$/i.test(id)) return "claude";
  if (/(^|[./:-])(gemini|gemma)(-|$)/i.test(id)) return "gemini";
  return /^(auto|pro|flash|flash-lite)$/i.test(id) ? "gemini" : undefined;
}
