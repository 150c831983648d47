import { homedir } from 'node:os';
import { join } from 'node:path';
import { oneLine } from '../core/escape.js';

/** What a service manager is to keep running. */
export interface Service {
  /** Letters, digits and hyphens. */
  readonly name: string;
  readonly root: string;
  readonly command: readonly [string, ...string[]];
  readonly variables: readonly [string, string][];
}

/** What differs between systemd and launchd. Commands are arguments for `program`. */
export interface ServiceManager {
  readonly program: string;
  readonly template: string;
  file(name: string): string;
  /** For the template, escaped. */
  values(service: Service): object;
  /** The command in a file that was made from those values. */
  commandIn(text: string): string[];
  /** Ends the service and keeps it from starting again. It fails if there is none. */
  stop(name: string): string[];
  /** Whether `stop` answers before the process has ended. */
  readonly stopsLater?: boolean;
  start(name: string, file: string): string[][];
  readonly afterRemoval: readonly string[][];
  /** The file that takes the log, where the manager keeps none itself. */
  logFile?(name: string): string;
  advice(name: string): string[];
}

/** One word of a unit's line, in which `%` would start a specifier. */
function unitWord(text: string): string {
  const code = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `"${text
    .replace(/["\\]/g, '\\$&')
    .replace(/\p{Cc}/gu, code)
    .replaceAll('%', '%%')}"`;
}

const systemd: ServiceManager = {
  program: 'systemctl',
  template: 'systemd.service',
  file: (name) => join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user', `${name}.service`),
  values: ({ root, command: [program, ...args], variables }) => ({
    root: oneLine(root).replaceAll('%', '%%').replaceAll('\\', '/'),
    program: unitWord(program),
    args: args.map((argument) => unitWord(argument).replaceAll('$', '$$$$')),
    variables: variables.map(([key, value]) => ({ assignment: unitWord(`${key}=${value}`) })),
  }),
  commandIn: (text) =>
    (/^ExecStart=.*/m.exec(text)?.[0].match(/"(?:[^"\\]|\\["\\]|\\u[\da-f]{4})*"/g) ?? []).map((word, index) =>
      (JSON.parse(word) as string).replace(index === 0 ? /(%)%/g : /([%$])\1/g, '$1'),
    ),
  stop: (name) => ['--user', 'disable', '--now', `${name}.service`],
  start: (name) => [
    ['--user', 'daemon-reload'],
    ['--user', 'enable', '--now', `${name}.service`],
  ],
  afterRemoval: [['--user', 'daemon-reload']],
  advice: (name) => [
    `Its log: journalctl --user -u ${name} -f`,
    'To keep it running while you are logged out: loginctl enable-linger',
  ],
};

const xml = (text: string): string => text.replace(/[&<>\r]/g, (character) => `&#${character.charCodeAt(0)};`);
const domain = (): string => `gui/${process.getuid?.()}`;
const logFile = (name: string): string => join(homedir(), 'Library/Logs', `${name}.log`);

const launchd: ServiceManager = {
  program: 'launchctl',
  template: 'launchd.plist',
  file: (name) => join(homedir(), 'Library/LaunchAgents', `${name}.plist`),
  values: ({ name, command, variables }) => ({
    command: command.map(xml),
    variables: variables.map(([key, value]) => ({ key, value: xml(value) })),
    log: xml(logFile(name)),
  }),
  commandIn: (text) =>
    (/<array>.*?<\/array>/s.exec(text)?.[0].match(/(?<=<string>)[^<]*/g) ?? []).map((word) =>
      word.replace(/&#(\d+);/g, (_, code: string) => String.fromCharCode(Number(code))),
    ),
  stop: (name) => ['bootout', `${domain()}/${name}`],
  stopsLater: true,
  start: (_name, file) => [['bootstrap', domain(), file]],
  afterRemoval: [],
  logFile,
  advice: (name) => [`Its log: ${logFile(name)}`],
};

export const SERVICE_MANAGERS: readonly ServiceManager[] = [systemd, launchd];
