import { distrust } from '../config/load.js';
import { PLACEHOLDERS, type Target } from '../config/notify.js';
import type { Notice } from '../core/action.js';
import { oneLine, printable } from '../core/escape.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import { boundedFetch, retryAfter } from '../providers/http.js';
import { type Environment, resolveCommand, runProcess } from '../providers/process.js';
import { codeOf } from '../repo/files.js';
import { redact } from '../repo/secrets.js';
import type { Workspace } from './workspace.js';

export interface Message extends Notice {
  /** The project or run. */
  readonly subject: string;
}

export interface Failure {
  /** It never quotes the URL, a reply or a command's output: any of them may hold a secret. */
  readonly problem: Problem;
  /** Whether another try may go better. */
  readonly passing: boolean;
  readonly waitMs?: number;
}

const TIMEOUT_SECONDS = 10;
const MOST_CHARACTERS = 2500;

/** The URL of a webhook, or why there is none. */
function webhookUrl(variable: string, env: Environment): URL | Problem {
  const value = env[variable]?.trim();
  const url = value && URL.canParse(value) ? new URL(value) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url;
  const message = `${variable} ${value ? 'holds no http or https URL' : 'is not set'}, so nothing is sent to that webhook.`;
  return problem('missing_variable', null, message, "Set it to the webhook's URL wherever kickoffd runs.");
}

/** Chat services find mentions in `@name` and in `<!here>`, `<@user>` and `<#channel>`; a zero-width space breaks both. */
function withoutMentions(text: string): string {
  return text.replace(/@|<(?=[!@#])/g, '$&\u200b');
}

/** A message as it may leave this machine. */
async function cleaned(message: Message, targets: readonly Target[]): Promise<Message> {
  const urls = targets.flatMap(({ webhookEnv }) => (webhookEnv && process.env[webhookEnv]?.trim()) || []);
  const clean = async (text: string): Promise<string> =>
    withoutMentions(printable(await redact(urls.reduce((rest, url) => rest.replaceAll(url, '[REDACTED]'), text))));
  const text = await clean(message.text);
  return {
    event: message.event,
    subject: oneLine(await clean(message.subject), 200),
    title: oneLine(await clean(message.title), 200),
    text: text.length > MOST_CHARACTERS ? oneLine(text, MOST_CHARACTERS) : text,
  };
}

function failed(cause: string, remedy: string, passing: boolean, waitMs?: number): Failure {
  return { problem: problem('notification_failed', null, cause, remedy), passing, waitMs };
}

async function post(variable: string, { title, text }: Message, signal: AbortSignal): Promise<Failure | undefined> {
  const url = webhookUrl(variable, process.env);
  if (isProblem(url)) return { problem: url, passing: false };
  const escaped = `*${title}*\n${text}`.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const remedy = `Check the URL in ${variable}.`;
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    const { ok, status, headers } = await boundedFetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ text: escaped, unfurl_links: false, unfurl_media: false }),
      signal: AbortSignal.any([signal, timeout]),
    });
    if (ok) return undefined;
    const passing = status >= 500 || status === 408 || status === 429;
    return failed(
      `The webhook in ${variable} answered ${status}.`,
      remedy,
      passing,
      retryAfter(Object.fromEntries(headers)),
    );
  } catch (error) {
    const cause = timeout.aborted || signal.aborted ? 'no answer in time' : (codeOf(error) ?? 'no valid answer');
    return failed(`The webhook in ${variable} could not be reached (${cause}).`, remedy, true);
  }
}

/** Fills in one argument. Text that would begin it as an option, or as a file to read, gets a space before it. */
export function fillArgument(argument: string, message: Message): string {
  const filled = argument.replace(PLACEHOLDERS, (_, name: keyof Message) => message[name]);
  return argument.search(PLACEHOLDERS) === 0 && /^[-+<]/.test(filled) ? ` ${filled}` : filled;
}

async function run(
  command: readonly string[],
  message: Message,
  { repository: { root }, setup }: Workspace,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  const refusal = distrust(command, root, setup.trusted);
  if (refusal) return { problem: refusal, passing: false };
  const { title, text, event, subject } = message;
  const { started, exitCode } = await runProcess({
    command: resolveCommand(command, root).map((argument) => fillArgument(argument, message)),
    cwd: root,
    env: { ...process.env, KICKOFF_TITLE: title, KICKOFF_TEXT: text, KICKOFF_EVENT: event, KICKOFF_SUBJECT: subject },
    limitBytes: 1024,
    timeoutSeconds: TIMEOUT_SECONDS,
    signal,
  });
  if (exitCode === 0) return undefined;
  const how = !started ? 'could not be started' : exitCode === null ? 'did not finish' : `exited with ${exitCode}`;
  return failed(`The notify command ${command[0]} ${how}.`, 'Run it by hand to see why.', started);
}

/** One try at one target. */
export async function send(
  target: Target,
  message: Message,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  const safe = await cleaned(message, workspace.setup.config.notify);
  return target.command ? run(target.command, safe, workspace, signal) : post(target.webhookEnv ?? '', safe, signal);
}
