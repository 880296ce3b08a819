name: chatgate
description: Check that the tokens reaching each model are the ones that were approved.
branding:
  icon: shield
  color: purple

inputs:
  config:
    description: The fleet's config file, relative to the workspace.
    default: chatgate.yaml
  models:
    description: The models to check, separated by spaces or line breaks. All of them when empty.
    default: ""
  shard:
    description: Check one part of the fleet, such as 2/4.
    default: ""
  html:
    description: Write the HTML report to this file.
    default: ""
  sarif:
    description: Write SARIF to this file.
    default: ""
  junit:
    description: Write JUnit XML to this file.
    default: ""
  markdown:
    description: Write Markdown to this file.
    default: ""
  json:
    description: Write the JSON report to this file.
    default: ""

outputs:
  exit-code:
    description: 0 for a pass, 1 for a blocking finding, 2 if the gate could not run.
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    # An installed package is already built. A checkout of the repository builds itself from its own lock file.
    - name: Build chatgate
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        [ -f dist/bin/chatgate.js ] || npm ci --include=dev --ignore-scripts=false

    # Inputs reach the script only as variables, so none of them can become shell code.
    - name: Check the chat templates
      id: check
      shell: bash
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_MODELS: ${{ inputs.models }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_HTML: ${{ inputs.html }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_MARKDOWN: ${{ inputs.markdown }}
        INPUT_JSON: ${{ inputs.json }}
      run: |
        options=(--config "$INPUT_CONFIG" --format github)
        [ -z "$INPUT_SHARD" ] || options+=(--shard "$INPUT_SHARD")
        [ -z "$INPUT_HTML" ] || options+=(--html "$INPUT_HTML")
        [ -z "$INPUT_SARIF" ] || options+=(--output "sarif=$INPUT_SARIF")
        [ -z "$INPUT_JUNIT" ] || options+=(--output "junit=$INPUT_JUNIT")
        [ -z "$INPUT_MARKDOWN" ] || options+=(--output "markdown=$INPUT_MARKDOWN")
        [ -z "$INPUT_JSON" ] || options+=(--output "json=$INPUT_JSON")
        read -r -a models <<< "${INPUT_MODELS//[$'\r\n']/ }"

        status=0
        node "$GITHUB_ACTION_PATH/dist/bin/chatgate.js" check "${options[@]}" -- "${models[@]}" || status=$?
        echo "exit-code=$status" >> "$GITHUB_OUTPUT"
        exit "$status"
