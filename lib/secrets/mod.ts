export { redact, type Redacted, redactionNote, withoutSecrets } from "./redact.ts";
