import { ChatgateError } from "../chat/errors.ts";

/**
 * A GitHub workflow that runs the gate. `config` is relative to the repository's root. The gate is its step's only
 * command, so no pipe or later command can replace its exit code.
 */
export function workflowText({ config }: { readonly config: string }): string {
  if (config.includes("${{")) {
    throw new ChatgateError(
      "GitHub would read the ${{ in the config's path as an expression; rename the folder or file",
    );
  }
  return `name: chatgate

on:
  push:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  chatgate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    defaults:
      run:
        # Naming the shell turns on pipefail, so a pipe added later cannot hide a failure.
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      # package.json must list chatgate, as a git URL or a tarball.
      - run: npm ci
      - name: Check the chat templates
        env:
          CONFIG: ${JSON.stringify(config)}
        run: node_modules/.bin/chatgate check --config "$CONFIG" --format github --html chatgate-report.html
      - uses: actions/upload-artifact@v6
        if: \${{ !cancelled() }}
        with:
          name: chatgate-report
          path: chatgate-report.html
          if-no-files-found: ignore
`;
}
