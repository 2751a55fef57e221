export { currentWorkspace } from "./current_workspace.ts";
export { replyToHook } from "./hook.ts";
export { argumentHintOf } from "./prompt_list.ts";
export { stdioWire } from "./wire.ts";
