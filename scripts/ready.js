// Lets `npm start` and `npm test` work in a bare clone. Installing builds too, through `prepare`.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const installed = existsSync("node_modules/.package-lock.json");
execSync(installed ? "npm run --silent build" : "npm ci --include=dev", { stdio: "inherit" });
