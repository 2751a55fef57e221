export {
  describeTrustItems,
  linkTrustItems,
  outsideItem,
  requireTrust,
  unapproved,
  wholeProject,
  withheld,
} from "./approval.ts";
export { type Access, ACCESS_LEVELS, needsTrust } from "./policy.ts";
export { approve, forgetTrust } from "./records.ts";
