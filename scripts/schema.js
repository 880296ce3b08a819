// Writes chatgate.schema.json from the schema that reads the config. A test fails when the file is stale.
import { writeFileSync } from "node:fs";
import * as z from "zod";
import { configSchema } from "#dist/fleet/config/schema.js";

const schema = z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
writeFileSync(process.argv[2] ?? "chatgate.schema.json", `${JSON.stringify(schema, undefined, 2)}\n`);
