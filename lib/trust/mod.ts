export {
  describeTrustItems,
  linkTrustItems,
  outsideItem,
  requireTrust,
  unapproved,
  wholeProject,
  withheld,
} from "./approval.ts";
export { approve, forgetTrust } from "./records.ts";
export { accessTrustItem, commandTrustItem, shellTrustItem } from "./requirements.ts";
