# Runs kickoffd on GitHub's runners. Copy it to .github/workflows/kickoff.yml.
#
# daemon.config.yaml needs "git: { remote: origin }" and a list of approval.approvers, as a runner has no key of its own.
# Set these repository variables (Settings > Secrets and variables > Actions):
#   KICKOFFD_PACKAGE  kickoffd's git URL with a commit (git+https://HOST/OWNER/REPO.git#COMMIT), or a tarball's URL
#   KICKOFF_TRUST     what "kickoff trust --digest" prints; keep it out of this file, which anyone who pushes can edit
name: kickoff

on:
  push:
    branches: [main]
  # A schedule in daemon.config.yaml runs at the first of these times after its slot.
  schedule:
    - cron: "7,37 * * * *"
  workflow_dispatch:

permissions:
  contents: write

# A cancelled job would lose the answers that it has paid for.
concurrency:
  group: kickoff
  cancel-in-progress: false

jobs:
  work:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 22

      - name: Install kickoffd
        working-directory: ${{ runner.temp }}
        env:
          KICKOFFD_PACKAGE: ${{ vars.KICKOFFD_PACKAGE }}
        run: |
          mkdir kickoffd
          cd kickoffd
          echo '{}' > package.json
          npm install --no-audit --no-fund -- "${KICKOFFD_PACKAGE:?Set this repository variable to a git URL or a tarball of kickoffd.}"
          echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"

      # The branch's tip, which may be past the commit that started this job.
      - uses: actions/checkout@v4
        with:
          ref: main
          fetch-depth: 1

      - name: Work until nothing more can be done
        env:
          KICKOFF_TRUST: ${{ vars.KICKOFF_TRUST }}
          # The variables that your providers and webhooks name.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          SLACK_WEBHOOK_URL: ${{ secrets.SLACK_WEBHOOK_URL }}
        run: |
          if [ "$(kickoff trust --digest)" != "$KICKOFF_TRUST" ]; then
            echo '::error::The configuration is not trusted. Review it with "kickoff trust", then update KICKOFF_TRUST.'
            exit 1
          fi
          git config user.name kickoffd
          git config user.email kickoffd@users.noreply.github.com
          exec kickoff run --once
