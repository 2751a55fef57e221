export { type Attachment, attachmentText, findAttachments, hasWrittenPath } from "./attachments.ts";
export {
  checkProviders,
  isProvider,
  providerNames,
  providerRequirements,
  providerVariables,
} from "./check.ts";
export { gather } from "./gather.ts";
export { runInlineShell } from "./inline_shell.ts";
