/** A live process. */
export interface ProcessEntry {
  pid: number;
  command: string;
}

/** The live processes whose command line or environment mentions `text`. */
export function processesMentioning(text: string): ProcessEntry[] {
  const all = Deno.build.os === "linux" ? fromProc() : fromPs();
  return all.filter(({ pid, seen }) => pid !== Deno.pid && seen.includes(text))
    .map(({ pid, command }) => ({ pid, command }));
}

function fromProc() {
  return [...Deno.readDirSync("/proc")].filter(({ name }) => /^\d+$/.test(name)).flatMap(
    ({ name }) => {
      try {
        const command = Deno.readTextFileSync(`/proc/${name}/cmdline`).replaceAll("\0", " ");
        const seen = command + Deno.readTextFileSync(`/proc/${name}/environ`);
        return [{ pid: Number(name), command, seen }];
      } catch {
        return [];
      }
    },
  );
}

function fromPs() {
  const { stdout } = new Deno.Command("/bin/ps", { args: ["-AEww", "-o", "pid=,command="] })
    .outputSync();
  return new TextDecoder().decode(stdout).trim().split("\n")
    .map((line) => ({ pid: parseInt(line), command: line.slice(0, 200), seen: line }));
}
