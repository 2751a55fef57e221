/** Bytes in a mebibyte. */
export const MIB = 1024 * 1024;

/** The sizes and depths past which input is refused. `docs/limits.md` lists them for users. */
export const LIMITS = {
  promptFileBytes: 4 * MIB,
  headerBytes: 256 * 1024,
  headerDepth: 32,
  headerValues: 20_000,
  attachedFileBytes: MIB,
  stdinBytes: 64 * MIB,
  diffBytes: 128 * MIB,
  providerOutputBytes: 16 * MIB,
  shellOutputBytes: 16 * MIB,
  variableBytes: 16 * MIB,
  answerBytes: 16 * MIB,
  protocolMessageBytes: 10 * MIB,
  includeDepth: 16,
  liquidOutputBytes: 64 * MIB,
  liquidMs: 5_000,
  patternMs: 2_000,
  nestedRuns: 3,
  findings: 1000,
  testValues: 200_000,
  testRuns: 100,
  batchItems: 1_000_000,
  packageBytes: 50 * MIB,
  packageFiles: 10_000,
  recordingBytes: 64 * MIB,
} as const;

/** A byte count in the unit that a person would use: `4 MiB`. */
export function formatBytes(bytes: number): string {
  if (bytes >= MIB) return `${Number((bytes / MIB).toFixed(1))} MiB`;
  return bytes >= 1024 ? `${Math.round(bytes / 1024)} KiB` : `${bytes} bytes`;
}
