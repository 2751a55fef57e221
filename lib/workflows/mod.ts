export { checkWorkflow, workflowTrustItems } from "./check/check.ts";
export { canGiveVerdict, loadProgram } from "./program.ts";
export { planWorkflow } from "./run/plan.ts";
export { runWorkflow } from "./run/run.ts";
