import manifest from "../../deno.json" with { type: "json" };

/** The release of prompt-run. */
export const VERSION: string = manifest.version;
