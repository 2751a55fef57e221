export type { TestStatus } from "./attempt.ts";
export type { Variant } from "./recording.ts";
export {
  callsFor,
  checkTests,
  planTests,
  runTests,
  type TestPlan,
  testRequirements,
  type TestResult,
} from "./run.ts";
export { findSuites } from "./suites.ts";
