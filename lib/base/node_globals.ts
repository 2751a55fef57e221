// Import this first in a module that loads an npm library: Deno 1 lacks Node's globals.
import { Buffer } from "node:buffer";
import process from "node:process";
import { setImmediate } from "node:timers";

if (!("Buffer" in globalThis)) Object.assign(globalThis, { Buffer, process, setImmediate });
