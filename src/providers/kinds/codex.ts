import { realpathSync } from 'node:fs';
import * as z from 'zod';
import { agentDriver, agentSettings, type Session } from '../agent.js';
import { defineKind } from '../driver.js';
import { refused } from '../setbacks.js';

const event = z.object({
  type: z.string(),
  message: z.string().optional(),
  item: z.object({ type: z.string(), text: z.string().optional() }).optional(),
  error: z.object({ message: z.string() }).optional(),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional(),
});

const FLAGS = ['exec', '--json', '--ephemeral', '--ignore-user-config', '--ignore-rules', '--skip-git-repo-check'];
const DISABLED = [
  ...['hooks', 'plugins', 'apps', 'shell_snapshot', 'unbounded_connection_retries', 'view_image', 'sleep_tool'],
  ...['goals', 'image_generation', 'model_catalog_lookup', 'browser_use', 'computer_use', 'daemon_auto_start'],
];
const SETTINGS = [
  'approval_policy="never"',
  'analytics.enabled=false',
  'check_for_update_on_startup=false',
  'project_doc_max_bytes=0',
  'skills.include_instructions=false',
  'web_search="disabled"',
  'agents.enabled=false',
  'shell_environment_policy.inherit="core"',
  'allow_login_shell=false',
  'tools.experimental_request_user_input.enabled=false',
];
const LOGIN = 'Run "codex login", or set CODEX_API_KEY to a valid key.';
/** JSON's strings are TOML's too. */
const toml = JSON.stringify;

/** The plain read-only sandbox lets its shell read the whole disk; this one only the copy and codex itself. */
function confinement({ cwd, program }: Session): string[] {
  const real = realpathSync(program);
  const installed = /^.*\/node_modules\/@openai(?=\/)/.exec(real)?.[0] ?? real;
  const readable = [':minimal', cwd, installed].map((path) => `${toml(path)}="read"`);
  return ['default_permissions="research"', `permissions.research.filesystem={${readable.join(',')}}`];
}

function statusIn(message = ''): number | undefined {
  if (/high demand/i.test(message)) return 503;
  return Number(/status:? (\d{3})\b/.exec(message)?.[1]) || undefined;
}

export const codex = defineKind(z.strictObject({ kind: z.literal('codex'), ...agentSettings }), (config, place) => {
  const { name, env } = place;
  const baseUrl = config.baseUrl ?? env.OPENAI_BASE_URL;
  const keyVariable = ['CODEX_API_KEY', 'OPENAI_API_KEY'].find((variable) => env[variable]);
  const access = keyVariable ? `env_key="${keyVariable}"` : 'requires_openai_auth=true';
  const gateway = [
    'model_provider="gateway"',
    `model_providers.gateway={name="gateway",base_url=${toml(baseUrl)},${access},wire_api="responses",request_max_retries=0,stream_max_retries=0}`,
  ];
  const isFatal = ({ type, message }: z.output<typeof event>): boolean => type === 'error' && statusIn(message) === 401;
  return agentDriver(config, place, {
    program: 'codex',
    npmPackage: '@openai/codex',
    testedVersion: '0.177.4',
    family: 'openai',
    contextTokens: 200_000,
    variables: /^(?:CODEX_(?:HOME|API_KEY|ACCESS_TOKEN|CA_CERTIFICATE)$|OPENAI_)/,
    event,
    takesSchema: true,
    launch(session) {
      const { research, systemFile, schema, write } = session;
      const settings = [...SETTINGS, `model_instructions_file=${toml(systemFile)}`, ...(baseUrl ? gateway : [])];
      return {
        args: [
          ...FLAGS,
          ...DISABLED.flatMap((feature) => ['--disable', feature]),
          ...[...settings, ...(research ? confinement(session) : [])].flatMap((setting) => ['-c', setting]),
          ...(research ? [] : ['--sandbox', 'read-only', '--disable', 'shell_tool']),
          ...(schema ? ['--output-schema', write('schema.json', JSON.stringify(schema))] : []),
          ...(config.model ? ['--model', config.model] : []),
          '-',
        ],
      };
    },
    input: (prompt) => prompt,
    isFatal,
    read(events) {
      // Turns that succeed have error events too.
      const done = events.findLast(({ type }) => type === 'turn.completed');
      if (done) {
        const text = events.findLast(({ item }) => item?.type === 'agent_message')?.item?.text ?? '';
        const { input_tokens: inputTokens = 0, output_tokens: outputTokens = 0 } = done.usage ?? {};
        return { text, usage: { inputTokens, outputTokens, usd: null } };
      }
      const said =
        events.findLast(({ type }) => type === 'turn.failed')?.error?.message ?? events.find(isFatal)?.message;
      return said === undefined ? undefined : refused(name, { status: statusIn(said), said }, LOGIN);
    },
  });
});
