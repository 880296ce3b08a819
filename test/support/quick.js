// What `npm run test:quick` runs: the cheapest files of each layer, less their tests that need a reference.
const BY_LAYER = {
  jinja: ["jinja/errors", "jinja/sandbox", "jinja/trace"],
  chat: ["chat/*"],
  "conversation and probe": ["profile/profile"],
  model: ["model/folders", "model/gguf", "model/partial-encoder"],
  servers: ["parsers/parsers", "servers/vllm"],
  engines: ["engines/parity"],
  explore: ["coverage/coverage"],
  guards: ["applications/forgery"],
  checks: ["contract/invariants", "security/findings", "portability/lint"],
  fleet: ["fleet/config", "fleet/format-v1", "fleet/read-only"],
  gate: ["gate/record"],
  report: ["report/formats"],
  cli: ["cli/terminal"],
};

export const QUICK_TESTS = Object.values(BY_LAYER).flatMap((names) => names.map((name) => `test/${name}.test.js`));
