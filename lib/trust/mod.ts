export {
  admitted,
  closedLinks,
  describeTrustItems,
  isAmong,
  requireTrust,
  unapproved,
  withheld,
} from "./approval.ts";
export { type Access, ACCESS_LEVELS, isGuarded, needsTrust } from "./policy.ts";
export { approve, forgetTrust } from "./records.ts";
export {
  agentCommandItem,
  distinct,
  driverOf,
  includeItem,
  linkItem,
  memoryLinkItem,
  outsideItem,
  promptRequirements,
  type Requirements,
  shellItem,
  shellStepItem,
  wholeProject,
} from "./requirements.ts";
