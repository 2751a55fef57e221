export { prepare } from "./run/prepare.ts";
