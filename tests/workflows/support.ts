/** A workflow file. With no `header`, the edges start on line 6. */
export function workflow(edges: string, actions: string, header = ""): string {
  const lines = (text: string) => text.split("\n").map((line) => line.trim()).filter(Boolean);
  return [
    `---\ntitle: Test${header && `\n${header}`}\n---`,
    "```mermaid\nstateDiagram-v2",
    ...lines(edges),
    "```\n## Actions",
    ...lines(actions).map((line) => `- ${line}`),
    "",
  ].join("\n");
}

/** A workflow that runs these actions in a row, in the states `s1`, `s2` and so on. */
export function sequence(actions: string[], header = ""): string {
  const names = ["[*]", ...actions.map((_, index) => `s${index + 1}`), "[*]"];
  return workflow(
    names.slice(1).map((name, index) => `${names[index]} --> ${name}`).join("\n"),
    actions.map((action, index) => `s${index + 1}: ${action}`).join("\n"),
    header,
  );
}

export function located(text: string) {
  return { name: "w", kind: "workflow", path: "/w.md", origin: "user", read: () => text } as const;
}

/** A gate whose prompt is `body`. */
export function gate(body: string): string {
  return `---\npass_sentinel: '^VERDICT: PASS'\nfail_sentinel: '^VERDICT: FAIL'\n---\n${body}`;
}
