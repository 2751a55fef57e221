export { currentWorkspace } from "./current_workspace.ts";
export { replyToHook } from "./hook.ts";
export { stdioWire } from "./wire.ts";
