export { type Options, render, run, stream } from "./library.ts";
export { previewRequest, runRequest } from "./request.ts";
