import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a program and waits until `readyUrl` answers. If it exits first, the error holds its log. */
export async function startServer(program, args, { readyUrl, env }) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(child, "close");
  let log = "";
  child.stderr.on("data", (chunk) => (log = (log + chunk).slice(-4000)));

  const isReady = () =>
    fetch(readyUrl).then(
      (response) => response.ok,
      () => false,
    );
  while (!(await isReady())) {
    if (child.exitCode !== null || child.signalCode !== null) {
      await closed;
      throw new Error(`${program} did not start:\n${log}`);
    }
    await sleep(20);
  }
  return async function stop() {
    child.kill();
    await closed;
  };
}
