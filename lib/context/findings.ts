/** One remark of a review. */
export interface Finding {
  path: string;
  line: number;
  severity: string;
  message: string;
}

export function findingsIn(_text: string): Finding[] {
  throw new Error("Not built yet");
}
