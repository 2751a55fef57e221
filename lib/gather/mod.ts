export { findAttachment } from "./attachments.ts";
export {
  checkProviders,
  isProvider,
  providerNames,
  providerTrustItems,
  providerVariables,
} from "./check.ts";
export type { Effects } from "./effects.ts";
export { gather } from "./gather.ts";
export { redact, type Redacted } from "./redact.ts";
export { withoutSecrets } from "./secrets.ts";
