# kickoffd's configuration. Every key is optional; the comments show the defaults or an example.
# providers, approval, dispatch, budget, git, notify and server take effect only after "kickoff trust".
version: 1

# With no provider, no model is ever called and every phase is done by hand. Examples:
#   claude: { kind: claude }
#   sonnet: { kind: anthropic, model: NAME, apiKeyEnv: ANTHROPIC_API_KEY }
#   ollama: { kind: openai-compatible, baseUrl: "http://127.0.0.1:11434/v1", model: NAME }
#   mine: { kind: command, command: [node, ./speaker.mjs] }
providers: {}

# language: auto                # auto (that of the request) | en | ko
# debate: { judge: claude, timeout: 300 }
# kickoff:
#   phases: { research: auto, meeting: auto, documents: auto }   # auto | manual
#   gates: { phase0_review: report, phase2_review: report }      # report | approve
#   personas: [product, design, engineering]
# review: { enabled: true, noticeSeconds: 10 }
# budget: { callsPerRun: 60, callsPerDay: 300, usdPerDay: 20 }
# approval: { mode: signed, approvers: [{ name: NAME, key: "ssh-ed25519 AAAA..." }] }
# dispatch: { command: [python3, dispatch.py, --team, "{team}", --task-file, "{taskFile}"] }
# git: { branch: main, remote: origin, pollSeconds: 30, hooks: false }
# schedules:
#   - { name: weekly, cron: "0 9 * * 1", timezone: Asia/Seoul, idea: "What should we improve next?" }
# notify: [{ webhookEnv: SLACK_WEBHOOK_URL }]
