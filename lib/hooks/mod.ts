export {
  checkHooks,
  configuredHooks,
  DEFAULT_GATE,
  findHookPrompt,
  type Hook,
  HOOK_STAGES,
  hookRequirements,
  isSkipped,
} from "./entries.ts";
export { runStage } from "./stage.ts";
