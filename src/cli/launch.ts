#!/usr/bin/env node
// Starts the bundled command from the bytecode that the build made of it, so that no run has to compile it.
import { createRequire } from "node:module";
import { loadBundle } from "./bundle.ts";

loadBundle(import.meta.dirname)(createRequire(import.meta.url), import.meta);
