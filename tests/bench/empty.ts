// The baseline: what the runtime costs before any code of ours runs.
export {};
