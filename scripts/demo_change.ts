// The defect that the demo and the picture commit, and the stand-in model that finds it.

export const UNSAFE = `export function findUser(db, request) {
  return db.query("SELECT * FROM users WHERE name = '" + request.query.name + "'");
}
`;
export const MENDED = `export function findUser(db, request) {
  return db.query("SELECT * FROM users WHERE name = ?", [request.query.name]);
}
`;

/** The stand-in's whole skill: it objects to each added line that joins a value into SQL. */
export function reviewOfSql(prompt: string): string {
  const findings: string[] = [];
  let path = "";
  for (const text of prompt.split("\n")) {
    if (text.startsWith("+++ b/")) path = text.slice("+++ b/".length);
    const line = /^(\d+) \+.*\bSELECT\b.*["'] \+ /.exec(text)?.[1];
    if (line) {
      findings.push(`${path}:${line}: error: SQL injection: pass the value as a parameter.`);
    }
  }
  if (path === "") return "I was sent no diff.";
  return findings.length > 0 ? `${findings.join("\n")}\n\nVERDICT: FAIL` : "VERDICT: PASS";
}
