/** How a run's system prompt is made. The base is `text`, else `subagent`, else `preset`. */
export interface SystemChoice {
  /** The whole system prompt, as it is. */
  text?: string;
  /** The name of a subagent. */
  subagent?: string;
  /** The assembled catalogue. */
  preset?: "default";
  /** Text to follow the base and the mode. */
  append?: string;
  /** Optional parts: `sessions`, `memory`, `learning`, `plan`, `hooks`. */
  enable?: readonly string[];
  /** The only tools that the parts may mention. */
  tools?: readonly string[];
  /** A folder for the agent's temporary files. */
  scratchpad?: string;
  /** The names of MCP servers to mention. */
  mcpServers?: readonly string[];
  /** How answers should read. */
  outputStyle?: string;
  /** A checkout of an outside catalogue to use in place of ours. */
  catalog?: string;
}
