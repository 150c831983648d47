import * as z from 'zod';
import { agentDriver, agentSettings } from '../agent.js';
import { defineKind } from '../driver.js';
import { refused, retriedAlready } from '../setbacks.js';

const tokens = z.number().default(0);
const event = z.object({
  type: z.enum(['system', 'result']),
  subtype: z.string().optional(),
  attempt: z.number().default(0),
  error_status: z.number().nullish(),
  is_error: z.boolean().optional(),
  api_error_status: z.number().nullish(),
  result: z.string().default(''),
  errors: z.array(z.string()).default([]),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().optional(),
  usage: z
    .object({
      input_tokens: tokens,
      output_tokens: tokens,
      cache_read_input_tokens: tokens,
      cache_creation_input_tokens: tokens,
    })
    .prefault({}),
});

const FLAGS = [
  ...['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
  ...['--safe-mode', '--restricted', '--strict-mcp-config', '--disable-slash-commands', '--permission-mode', 'dontAsk'],
];
/** The schema goes on the command line, which has a limit. */
const SCHEMA_LENGTH = 24_000;
const LOGIN = 'Run "claude auth login", or set ANTHROPIC_API_KEY to a valid key.';

export const claude = defineKind(z.strictObject({ kind: z.literal('claude'), ...agentSettings }), (config, place) => {
  const { name, env } = place;
  const variables = [
    'ANTHROPIC_|CLAUDE_CONFIG_DIR$|CLAUDE_CODE_(?:OAUTH_TOKEN$|MAX_OUTPUT_TOKENS$|USE_|SKIP_\\w+_AUTH$|CLIENT_)',
    ...(env.CLAUDE_CODE_USE_BEDROCK ? ['AWS_'] : []),
    ...(env.CLAUDE_CODE_USE_VERTEX
      ? ['CLOUD_ML_REGION$|VERTEX_|GOOGLE_(?:APPLICATION_CREDENTIALS|CLOUD_PROJECT)$']
      : []),
  ];
  // A subscription's first 401 may only mean that its token is due to be refreshed.
  const isFatal = ({ error_status, attempt }: z.output<typeof event>): boolean =>
    (error_status === 401 || error_status === 403) && attempt >= (env.ANTHROPIC_API_KEY ? 1 : 2);
  return agentDriver(config, place, {
    program: 'claude',
    npmPackage: '@anthropic-ai/claude-code',
    testedVersion: '2.1.358',
    family: 'anthropic',
    contextTokens: 180_000,
    variables: new RegExp(`^(?:${variables.join('|')})`),
    event,
    takesSchema: true,
    launch({ research, systemFile, schema }) {
      const json = schema && JSON.stringify(schema);
      return {
        args: [
          ...FLAGS,
          ...['--tools', research ? 'Read,Grep,Glob' : ''],
          ...[research ? '--append-system-prompt-file' : '--system-prompt-file', systemFile],
          ...(json && json.length <= SCHEMA_LENGTH ? ['--json-schema', json] : []),
          ...(config.model ? ['--model', config.model] : []),
        ],
        env: {
          // Otherwise "@path" in a prompt pulls in that file, even with no tools.
          CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
          CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
          CLAUDE_CODE_MAX_RETRIES: '3',
          DISABLE_AUTOUPDATER: '1',
          ANTHROPIC_BASE_URL: config.baseUrl ?? env.ANTHROPIC_BASE_URL,
        },
      };
    },
    input: (content) => `${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`,
    isFatal,
    read(events) {
      const fatal = events.find(isFatal)?.error_status;
      if (fatal) return refused(name, { status: fatal, said: 'its key or log-in was refused.' }, LOGIN);
      const last = events.findLast(({ type }) => type === 'result');
      if (!last) return undefined;
      const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens, output_tokens } = last.usage;
      const inputTokens = input_tokens + cache_read_input_tokens + cache_creation_input_tokens;
      const usage = { inputTokens, outputTokens: output_tokens, usd: last.total_cost_usd ?? null };
      if (!last.is_error) {
        return { text: last.structured_output ? JSON.stringify(last.structured_output) : last.result, usage };
      }
      const said = last.result || last.errors.join(' ') || String(last.subtype);
      return { ...retriedAlready(refused(name, { status: last.api_error_status ?? undefined, said }, LOGIN)), usage };
    },
  });
});
