import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { LIMITS } from '../core/limits.js';
import { commandSchema } from '../core/settings.js';
import type { Turn } from '../core/speaker.js';
import { baseUrlSchema } from './api.js';
import { type Driver, type Outcome, type Place, type Setback, type Shape, sharedSettings } from './driver.js';
import { type Environment, resolveCommand, type Started, startProcess } from './process.js';
import { findProgram, makeScratch, removeScratch } from './programs.js';
import { digest } from './records.js';
import { exited, missingProgram, tooLarge } from './setbacks.js';

export const agentSettings = {
  model: z.string().min(1).optional().describe("The CLI's own default if absent."),
  command: commandSchema.optional().describe('How to start the CLI, if it is not on PATH under its usual name.'),
  baseUrl: baseUrlSchema.optional().describe("A gateway in place of the vendor's API."),
  ...sharedSettings,
};

/** One process for one turn. */
export interface Session {
  readonly program: string;
  /** Its working folder: empty in a debate, a copy of the repository in research. */
  readonly cwd: string;
  readonly research: boolean;
  readonly systemFile: string;
  /** For the CLI to enforce. The prompt describes the answer in any case. */
  readonly schema?: Record<string, unknown>;
  /** Writes a file, relative to the folder above `cwd`, and returns its path. */
  write(path: string, text: string): string;
}

/** What differs between the vendors' CLIs. Each prints one JSON event a line. */
export interface Agent<Event> {
  readonly program: string;
  readonly npmPackage: string;
  readonly testedVersion: string;
  readonly family: string;
  readonly contextTokens: number;
  /** Whether it is given the answer's schema when it starts, and enforces it. */
  readonly takesSchema?: boolean;
  /** The vendor's own variables; no other secret is passed on. */
  readonly variables: RegExp;
  /** The fields that are read of an event; other lines are skipped. */
  readonly event: z.ZodType<Event>;
  launch(session: Session): { args: string[]; env?: Environment };
  input(prompt: string): string;
  /** Whether this event shows that waiting for the CLI's own retries is pointless. */
  isFatal?(event: Event): boolean;
  /** Nothing if the events hold neither an answer nor an error. */
  read(events: Event[], ending: { exitCode: number | null; stderr: string }): Outcome | undefined;
  /** Removes what the CLI stored elsewhere about this session. */
  tidy?(session: Session): void;
}

const SYSTEM_VARIABLES =
  /^(?:PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(?:HTTPS?|ALL|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|(?:ASDF|MISE|NVM|FNM|VOLTA)_(?:\w+_)?(?:DIR|HOME|VERSION)|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE|(?:LOCAL)?APPDATA)$/i;
const BAD_FLAG = /(?:unknown|unexpected) (?:option|argument|feature|configuration)/i;
const CONCURRENCY = 4;

interface Running<Event> {
  readonly key: string;
  readonly process: Started;
  readonly events: Event[];
  dispose(): void;
}

/** Turns chunks of output into events. */
function lineReader<Event>(schema: z.ZodType<Event>, take: (event: Event) => boolean): (chunk: Buffer) => boolean {
  const decoder = new TextDecoder();
  let rest = '';
  const parse = (line: string): Event[] => {
    try {
      return [schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  };
  return (chunk) => {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    return lines.flatMap(parse).map(take).includes(true);
  };
}

/** The user's installed CLI and log-in, in a scratch folder and with only its vendor's variables. */
export function agentDriver<Event>(
  config: z.output<z.ZodObject<typeof agentSettings>>,
  place: Place,
  agent: Agent<Event>,
): Driver {
  const { name, root, env } = place;
  const [wanted = agent.program, ...leading] = resolveCommand(config.command ?? [], root);
  const passed = Object.entries(env).filter(([key]) => SYSTEM_VARIABLES.test(key) || agent.variables.test(key));
  const waiting: Running<Event>[] = [];
  const leaving: Promise<void>[] = [];
  const enforced = (shape: Shape): Shape['schema'] => (agent.takesSchema ? shape.schema : undefined);
  const keyOf = (shape: Shape): string => digest(shape.system, enforced(shape), Boolean(shape.research));
  const missing = (cause = `"${wanted}" was not found.`): Setback =>
    missingProgram(name, cause, `Run "npm install -g ${agent.npmPackage}", or set providers.${name}.command.`);
  const otherVersion = `Its flags differ from those of the tested version: run "npm install -g ${agent.npmPackage}@${agent.testedVersion}".`;
  const absence = (): Setback | undefined => (findProgram(wanted, env, root) ? undefined : missing());
  const workFolder = (scratch: string): string => join(scratch, basename(scratch));

  function start(shape: Shape, scratch: string, enforce: boolean): Running<Event> {
    const write = (path: string, text: string): string => {
      mkdirSync(dirname(join(scratch, path)), { recursive: true });
      writeFileSync(join(scratch, path), text);
      return join(scratch, path);
    };
    const { $schema: _dialect, ...schema } = shape.schema ?? {};
    const session: Session = {
      program: findProgram(wanted, env, root) ?? wanted,
      cwd: workFolder(scratch),
      research: Boolean(shape.research),
      // Each CLI takes an empty file for a mistake.
      systemFile: write('system.md', shape.system || '-'),
      schema: enforce && enforced(shape) ? schema : undefined,
      write,
    };
    mkdirSync(session.cwd, { recursive: true });
    const launch = agent.launch(session);
    const events: Event[] = [];
    const process = startProcess({
      command: [session.program, ...leading, ...launch.args],
      cwd: session.cwd,
      env: { ...Object.fromEntries(passed), TMPDIR: dirname(write('tmp/.keep', '')), NO_COLOR: '1', ...launch.env },
      contained: true,
      // The events repeat the answer, and hold what the tools read.
      limitBytes: 8 * LIMITS.documentBytes,
      onOutput: lineReader(agent.event, (event) => events.push(event) > 0 && Boolean(agent.isFatal?.(event))),
    });
    // Without a first byte, a CLI decides within seconds that no prompt is coming.
    process.write('\n');
    const dispose = (): void => {
      agent.tidy?.(session);
      removeScratch(scratch);
    };
    return { key: keyOf(shape), process, events, dispose };
  }

  async function discard({ process, dispose }: Running<Event>): Promise<void> {
    await process.finish({ signal: AbortSignal.abort() });
    dispose();
  }

  async function obtain(turn: Turn, signal: AbortSignal, enforce: boolean): Promise<Running<Event>> {
    const index = waiting.findIndex(({ key, process }) => enforce && key === keyOf(turn) && process.alive());
    if (index >= 0) return waiting.splice(index, 1)[0] as Running<Event>;
    const scratch = makeScratch();
    try {
      if (turn.research) await (await import('./snapshot.js')).writeSnapshot(place, workFolder(scratch), signal);
      return start(turn, scratch, enforce);
    } catch (error) {
      removeScratch(scratch);
      throw error;
    }
  }

  async function call(turn: Turn, signal: AbortSignal, enforce = true): Promise<Outcome> {
    const { process, events, dispose } = await obtain(turn, signal, enforce);
    // A prompt that starts with a slash would be taken for one of the CLI's commands.
    const result = await process.finish({ input: agent.input(`Task:\n\n${turn.prompt}`), signal });
    dispose();
    if (!result.started) return missing(result.stderr);
    if (result.overflowed) return tooLarge(name);
    const outcome =
      agent.read(events, result) ?? exited(name, result, BAD_FLAG.test(result.stderr) ? otherVersion : undefined);
    const schemaRejected = 'failure' in outcome && !outcome.next && /schema/i.test(outcome.failure.message);
    return enforce && enforced(turn) && schemaRejected && !outcome.usage?.outputTokens && !signal.aborted
      ? call(turn, signal, false)
      : outcome;
  }

  return {
    family: agent.family,
    model: config.model,
    hasTools: true,
    contextTokens: agent.contextTokens,
    concurrency: CONCURRENCY,
    command: config.command,
    secrets: passed.filter(([key]) => /(?:KEY|TOKEN)$/.test(key)).map(([, value]) => value),
    check: async () => absence()?.failure,
    ready: async () => absence(),
    call,
    prepare(shape) {
      // A hint's schema lacks the claims of the round under way, and enforcing the right one is worth more than the start.
      if (shape.research || enforced(shape) || absence()) return;
      waiting.push(start(shape, makeScratch(), true));
      // A hint can be wrong, and the oldest is the likeliest to be.
      if (waiting.length > (config.concurrency ?? CONCURRENCY))
        leaving.push(discard(waiting.shift() as Running<Event>));
    },
    close: async () => void (await Promise.all([...leaving, ...waiting.splice(0).map(discard)])),
  };
}
