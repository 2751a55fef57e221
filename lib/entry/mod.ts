export { runRequest } from "./request.ts";
