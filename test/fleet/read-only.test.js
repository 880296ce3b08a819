import { chmodSync } from "node:fs";
import { dirname, join } from "node:path";
import lockfile from "proper-lockfile";
import { expect, test, vi } from "vitest";
import { exclusively } from "../../src/fleet/lock/write.ts";
import { scratchFolder } from "../support/scratch.js";

const NOBODY = 65534;

test("a folder that cannot be written is refused with the cause, and not waited for", async () => {
  const directory = scratchFolder();
  const config = { directory, file: join(directory, "chatgate.yaml"), folder: join(directory, "chatgate") };
  await exclusively(config, async () => {});
  const [lock, write, user] = [vi.spyOn(lockfile, "lock"), vi.fn(), process.geteuid()];
  chmodSync(dirname(directory), 0o755);
  chmodSync(directory, 0o555);
  // Root may write anywhere.
  if (user === 0) process.seteuid(NOBODY);
  const failure = await exclusively(config, write).catch((error) => error);
  process.seteuid(user);
  expect(failure.message).toBe(`cannot write in ${directory}: permission is denied`);
  expect(write).not.toHaveBeenCalled();
  expect(lock.mock.calls.map(([, options]) => options.retries)).toEqual([undefined]);
});
