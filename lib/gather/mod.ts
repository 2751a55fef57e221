export { attachmentText } from "./attachment_text.ts";
export { type Attachment, findAttachment, hasWrittenPath } from "./attachments.ts";
export {
  checkProviders,
  isProvider,
  providerNames,
  providerTrustItems,
  providerVariables,
} from "./check.ts";
export { gather } from "./gather.ts";
export { runInlineShell } from "./inline_shell.ts";
export { redact, type Redacted } from "./redact.ts";
export { withoutSecrets } from "./secrets.ts";
