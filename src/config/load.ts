import { isDeepStrictEqual } from 'node:util';
import { conform, type Data, parseYaml } from '../core/data.js';
import { identityIn } from '../core/identity.js';
import { LIMITS } from '../core/limits.js';
import { CONFIG_FILE, IDENTITY_FILE } from '../core/paths.js';
import { isProblem, type Problem, problem } from '../core/problem.js';
import type { Repository } from '../repo/repository.js';
import type { Approver } from '../repo/signatures.js';
import { decode } from '../repo/text.js';
import { Worktree } from '../repo/worktree.js';
import { type Config, configSchema, GUARDED } from './schema.js';
import { commandsIn, digestOf, type Grant, NO_GRANT, scriptsOf, storedGrant } from './trust.js';
import { ownPublicKey } from './user.js';

/** The configuration in force: the file's free sections with the trusted values of the guarded ones. */
export interface Setup {
  readonly config: Config;
  readonly approvers: readonly Approver[];
  /** Those in the file, trusted or not. */
  readonly requestedApprovers: readonly Approver[];
  readonly trusted: Grant;
  /** What the repository asks to be trusted with. */
  readonly requested: Grant;
  /** The sections and scripts in which the two differ. */
  readonly untrusted: readonly string[];
  /** Why the file could not be used, in which case `written` is that of the last good one. */
  readonly invalid?: Problem;
  readonly written: Readonly<Record<string, unknown>>;
}

const TRUST_REMEDY = 'Review the change with "kickoff trust".';

function textAt(repository: Repository, path: string): string | Problem {
  const bytes = new Worktree(repository).read(path, LIMITS.controlBytes) ?? Buffer.alloc(0);
  return isProblem(bytes) ? bytes : decode(bytes, path);
}

/** A heading with nothing under it, as is left when its keys are commented out, is no setting. */
function withoutBlanks(value: unknown): unknown {
  if (value?.constructor !== Object) return value;
  const entries = Object.entries(value as object).filter(([, child]) => child !== null);
  return Object.fromEntries(entries.map(([key, child]) => [key, withoutBlanks(child)]));
}

function unknownProvider({ debate, kickoff, providers }: Config, data: Data): Problem | undefined {
  const uses: [string | undefined, PropertyKey[]][] = [
    [debate.judge, ['debate', 'judge']],
    ...kickoff.personas.map(({ provider }, index): [string | undefined, PropertyKey[]] => [
      provider,
      ['kickoff', 'personas', index, 'provider'],
    ]),
  ];
  const [name, keys = []] = uses.find(([used]) => used !== undefined && !Object.hasOwn(providers, used)) ?? [];
  if (name === undefined) return undefined;
  const message = `${keys.join('.')} (line ${data.lineOf?.(keys)}): there is no provider named "${name}".`;
  return problem('invalid_config', CONFIG_FILE, message, 'Name one that is listed under providers.');
}

function readWritten(repository: Repository): { written: Record<string, unknown> } | Problem {
  const text = textAt(repository, CONFIG_FILE);
  const parsed = isProblem(text) ? text : parseYaml(text, CONFIG_FILE);
  if (isProblem(parsed)) return parsed;
  const data = { ...parsed, value: withoutBlanks(parsed.value ?? {}) };
  const checked = conform(data, configSchema, CONFIG_FILE, 'invalid_config');
  return isProblem(checked)
    ? checked
    : (unknownProvider(checked.value, data) ?? { written: data.value as Record<string, unknown> });
}

function only(written: object, guarded: boolean): Record<string, unknown> {
  return Object.fromEntries(Object.entries(written).filter(([key]) => GUARDED.includes(key) === guarded));
}

export function loadSetup(repository: Repository, lastGood?: Setup): Setup {
  const { root } = repository;
  const file = readWritten(repository);
  const stored = storedGrant(root) ?? NO_GRANT;
  const written = isProblem(file) ? (lastGood?.written ?? stored.sections) : file.written;
  const sections = only(written, true);
  const identity = textAt(repository, IDENTITY_FILE);
  const requested: Grant = {
    sections,
    scripts: Object.assign({}, ...commandsIn(sections).map((command) => scriptsOf(command, root))),
    identity: isProblem(identity) ? undefined : identityIn(identity),
  };
  const trusted = process.env.KICKOFF_TRUST?.trim() === digestOf(requested) ? requested : stored;
  const free = only(written, false);
  const config = configSchema.safeParse({ ...free, ...trusted.sections }).data ?? configSchema.parse(free);
  const asked = configSchema.parse(written);
  const ownKey = ownPublicKey();
  const own = ownKey ? [{ name: repository.setting('user.name') ?? 'the key of this user', key: ownKey }] : [];
  return {
    config,
    approvers: config.approval.approvers.length > 0 ? config.approval.approvers : own,
    requestedApprovers: asked.approval.approvers,
    trusted,
    requested,
    untrusted: [
      ...GUARDED.filter((key) => !isDeepStrictEqual(asked[key as keyof Config], config[key as keyof Config])),
      ...Object.keys(requested.scripts).filter((path) => requested.scripts[path] !== trusted.scripts[path]),
      ...(trusted.identity && requested.identity && trusted.identity !== requested.identity ? [IDENTITY_FILE] : []),
    ],
    invalid: isProblem(file) ? file : undefined,
    written,
  };
}

export function problemsOf({ invalid, untrusted }: Setup): Problem[] {
  if (invalid) return [invalid];
  if (untrusted.length === 0) return [];
  const message = `Changes are not trusted yet (${untrusted.join(', ')}), so the last trusted values apply and no changed script runs.`;
  return [problem('untrusted_config', CONFIG_FILE, message, TRUST_REMEDY)];
}

/** Why a command may not run now. Its files are hashed anew, as a pull may have changed them a moment ago. */
export function distrust(command: readonly string[], root: string, trusted: Grant): Problem | undefined {
  const [changed] =
    Object.entries(scriptsOf(command, root)).find(([path, hash]) => trusted.scripts[path] !== hash) ?? [];
  return changed
    ? problem('untrusted_script', changed, 'It changed since it was trusted, so it is not run.', TRUST_REMEDY)
    : undefined;
}
