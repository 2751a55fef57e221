export {
  type Attachment,
  attachmentText,
  filesMatching,
  findAttachments,
  hasWrittenPath,
} from "./attachments.ts";
export {
  checkProviders,
  isProvider,
  providerNames,
  providerRequirements,
  providerVariables,
} from "./check.ts";
export { findProviders, gather } from "./gather.ts";
export { runInlineShell } from "./inline_shell.ts";
