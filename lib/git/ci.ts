import type { Environment } from "../process/mod.ts";

/** What GitHub Actions or GitLab CI say about the change that they are building. */
export interface CiBranches {
  /** The branch under review. */
  head?: string;
  /** The branch that a pull or merge request aims at. */
  base?: string;
  /** The repository's default branch. */
  fallback?: string;
}

/** Reads the CI's variables. Both set a variable that does not apply to a blank. */
export function ciBranches(env: Environment): CiBranches {
  const first = (...names: string[]): string | undefined =>
    names.map((name) => env[name]).find(Boolean);
  return {
    head: first(
      "GITHUB_HEAD_REF",
      "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
      "CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME",
      "GITHUB_REF_NAME",
      "CI_COMMIT_REF_NAME",
    ),
    base: first(
      "GITHUB_BASE_REF",
      "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
      "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
    ),
    fallback: first("CI_DEFAULT_BRANCH"),
  };
}
