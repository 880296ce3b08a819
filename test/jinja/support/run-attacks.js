// Prints how each attack ends, and the CPU seconds it took: node --max-old-space-size=512 run-attacks.js render|trace
import { Template } from "#dist/jinja/template.js";
import { ATTACKS } from "./attacks.js";

for (const [name, [source]] of Object.entries(ATTACKS)) {
  const start = process.cpuUsage();
  let ending = { kind: "rendered" };
  try {
    new Template(source)[process.argv[2]]({});
  } catch ({ kind, message }) {
    ending = { kind, message };
  }
  const { user, system } = process.cpuUsage(start);
  console.log(JSON.stringify({ name, ...ending, seconds: (user + system) / 1e6 }));
}
