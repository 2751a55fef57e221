export type { SystemChoice } from "./choice.ts";
export { listCatalogue } from "./listing.ts";
export { renderReminder } from "./reminders.ts";
