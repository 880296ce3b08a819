import { spawn } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { root } from "./references.js";

export const COMMAND = join(root, "dist/bin/chatgate.js");

/** Runs the built command. `node` holds flags for Node itself. */
export async function chatgate(args, { cwd, env, input = "", node = [] } = {}) {
  // With extra certificates, Node takes three times as long to start.
  const base = { ...process.env, NO_COLOR: "1", GITHUB_STEP_SUMMARY: "", NODE_EXTRA_CA_CERTS: undefined };
  const child = spawn(process.execPath, [...node, COMMAND, ...args], { cwd, env: { ...base, ...env } });
  child.stdin.on("error", () => {}).end(input);
  const ended = new Promise((resolve) => child.on("close", (code, signal) => resolve(code ?? signal)));
  const [stdout, stderr, status] = await Promise.all([text(child.stdout), text(child.stderr), ended]);
  return { status, stdout, stderr };
}
