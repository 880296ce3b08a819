# yaml-language-server: $schema=../chatgate.schema.json
version: 1
# Other engines that render every case, to compare with transformers.
engines: [huggingface-jinja]
# Checks whose findings do not block.
warn: [portability, parity]
models:
  helpdesk:
    source: models/helpdesk
    expect: { system: own-turn, parallel_calls: kept }
    tool_parser: hermes
  terse:
    source: models/terse
  ponder:
    source: models/ponder
