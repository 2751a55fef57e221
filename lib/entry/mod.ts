export { type Options, render, run, stream } from "./library.ts";
export { drivenRequirements, previewRequest, runRequest } from "./request.ts";
