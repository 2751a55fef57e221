// Windows has no way to read another process's environment, so a job object holds a child's tree.

const SET_QUOTA_AND_TERMINATE = 0x0101;

const SYMBOLS = {
  CreateJobObjectW: { parameters: ["pointer", "pointer"], result: "pointer" },
  OpenProcess: { parameters: ["u32", "i32", "u32"], result: "pointer" },
  AssignProcessToJobObject: { parameters: ["pointer", "pointer"], result: "i32" },
  TerminateJobObject: { parameters: ["pointer", "u32"], result: "i32" },
  CloseHandle: { parameters: ["pointer"], result: "i32" },
} as const;

let kernel: Deno.DynamicLibrary<typeof SYMBOLS> | undefined;

/** A process and all that it starts, even after it has exited. */
export interface WindowsJob {
  end(): void;
  /** Frees the job, and leaves its processes alone. */
  release(): void;
}

/** Puts a process that has just started into a job, where Windows allows that. */
export function jobAround(pid: number): WindowsJob | undefined {
  const { symbols } = kernel ??= Deno.dlopen("kernel32.dll", SYMBOLS);
  const [job, process] = [
    symbols.CreateJobObjectW(null, null),
    symbols.OpenProcess(SET_QUOTA_AND_TERMINATE, 0, pid),
  ];
  const isAssigned = job && process && symbols.AssignProcessToJobObject(job, process);
  for (const handle of isAssigned ? [process] : [process, job]) {
    if (handle) symbols.CloseHandle(handle);
  }
  if (!isAssigned) return undefined;
  return {
    end: () => void symbols.TerminateJobObject(job, 1),
    release: () => void symbols.CloseHandle(job),
  };
}
