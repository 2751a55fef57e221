export function runSandboxHost(): Promise<number> {
  throw new Error("Not built yet");
}
