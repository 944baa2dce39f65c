// The workflow that `install-github` writes. No `run:` in it holds an expression: values arrive through `env:`.

import { VERSION } from "../../platform/self.ts";
import { releaseUrl } from "../../release/releases.ts";
import { TRUSTED_ROLES } from "./event.ts";

/** Where the workflow gets Hubble. `variable` leaves that to a repository variable. */
export type Source = { kind: "release"; repository: string } | { kind: "git"; url: string } | { kind: "variable" };

const INSTALL_FROM_GIT = `
          npm install --global --prefix "$RUNNER_TEMP/hubble" "git+$source"
          "$RUNNER_TEMP/hubble/bin/hubble" --version`;

/** npm's install needs a newer Node than the runner's own. */
const SET_UP_NODE = `
      - uses: actions/setup-node@v6
        with:
          node-version: 26
`;

function installStep(source: Source): string {
  switch (source.kind) {
    case "release":
      return `env:
          HUBBLE_VERSION: "${VERSION}"
        run: |
          curl -fsSL --retry 3 "${releaseUrl(source.repository, "$HUBBLE_VERSION", "install.sh")}" |
            HUBBLE_INSTALL_DIR="$RUNNER_TEMP/hubble/bin" sh`;
    case "git":
      return `run: |
          source='${source.url}'${INSTALL_FROM_GIT}`;
    case "variable":
      return `env:
          HUBBLE_SOURCE: \${{ vars.HUBBLE_SOURCE }}
        run: |
          source="$GITHUB_SERVER_URL/\${HUBBLE_SOURCE:?set this repository variable to the OWNER/REPO of Hubble}"${INSTALL_FROM_GIT}`;
  }
}

export function workflow(source: Source): string {
  return `# Hubble reviews pull requests and answers @hubble. \`hubble install-github\` wrote this file; it is yours to edit.
name: Hubble

on:
  pull_request:
    types: [opened, reopened, ready_for_review]
  issues:
    types: [opened]
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]

permissions: {}

defaults:
  run:
    shell: bash

env:
  NUMBER: \${{ github.event.pull_request.number || github.event.issue.number }}

jobs:
  # The model works here, with a token that can comment but not push.
  answer:
    # This only saves starting a runner. Hubble checks it all again.
    if: >-
      github.event.sender.type != 'Bot' &&
      contains(fromJSON('${JSON.stringify(TRUSTED_ROLES)}'),
        (github.event.comment || github.event.review || github.event.pull_request || github.event.issue).author_association) &&
      (!github.event.pull_request || github.event.pull_request.head.repo.full_name == github.repository) &&
      (github.event_name == 'pull_request' && !github.event.pull_request.draft ||
        contains((github.event.comment || github.event.review || github.event.issue).body, '@hubble') ||
        github.event_name == 'issues' && contains(github.event.issue.title, '@hubble'))
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      issues: write
      pull-requests: write
    outputs:
      branch: \${{ steps.hubble.outputs.branch }}
    steps:
      - name: Set up the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          # Ubuntu 24.04 otherwise denies bubblewrap its user namespace.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
${source.kind === "release" ? "" : SET_UP_NODE}
      # Before the checkout, so that no file of a pull request has a say in it.
      - name: Install Hubble
        ${installStep(source)}
          echo "$RUNNER_TEMP/hubble/bin" >>"$GITHUB_PATH"

      - uses: actions/checkout@v6
        with:
          ref: \${{ (github.event.pull_request || github.event.issue.pull_request) && format('refs/pull/{0}/head', env.NUMBER) || '' }}
          # The model's commands could read a token that is left on disk.
          persist-credentials: false

      # The checkout may be a fork's, which Hubble declines. A step that you add above would still run its code.
      - name: Run Hubble
        id: hubble
        env:
          GITHUB_TOKEN: \${{ github.token }}
          ANTHROPIC_API_KEY: \${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: \${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: \${{ secrets.GEMINI_API_KEY }}
          HUBBLE_API_KEY: \${{ secrets.HUBBLE_API_KEY }}
          HUBBLE_BASE_URL: \${{ vars.HUBBLE_BASE_URL }}
          HUBBLE_MODEL: \${{ vars.HUBBLE_MODEL }}
          HUBBLE_ALLOWED_DOMAINS: \${{ vars.HUBBLE_ALLOWED_DOMAINS }}
        run: hubble -p --github --max-turns 100

      - if: steps.hubble.outputs.branch
        uses: actions/upload-artifact@v6
        with:
          name: hubble-patch
          path: \${{ steps.hubble.outputs.patch }}
          overwrite: true
          retention-days: 7

  # A fresh machine that gets only a patch, so nothing that the model left behind runs beside a token that can push.
  push:
    needs: answer
    if: needs.answer.outputs.branch
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    env:
      BRANCH: \${{ needs.answer.outputs.branch }}
    steps:
      - uses: actions/checkout@v6
        with:
          ref: refs/heads/\${{ env.BRANCH }}

      - uses: actions/download-artifact@v7
        with:
          name: hubble-patch
          path: \${{ runner.temp }}

      - name: Push the change
        run: |
          git apply --index --whitespace=nowarn "$RUNNER_TEMP/hubble.patch"
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \\
            commit -m "Apply Hubble's change for #$NUMBER" -m "Requested by $GITHUB_ACTOR."
          git push origin "HEAD:refs/heads/$BRANCH"

      - name: Say that it was not pushed
        if: failure()
        env:
          GH_TOKEN: \${{ github.token }}
        run: |
          run="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
          gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body "The change could not be pushed. The patch is in $run"
`;
}
