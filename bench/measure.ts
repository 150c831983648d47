import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { COMMAND, type Sandbox } from '../test/support/sandbox.js';

/** One line of the table. Without a baseline, or a goal, the figure stands alone. */
export interface Row {
  readonly work: string;
  readonly unit: string;
  readonly ours: readonly number[];
  readonly baseline?: { readonly name: string; readonly values: readonly number[] };
  /** For the ratio of the medians, or for our median if there is no baseline. */
  readonly goal?: { readonly most: number } | { readonly least: number };
}

function quantile(values: readonly number[], share: number): number {
  return [...values].sort((a, b) => a - b)[Math.ceil(values.length * share) - 1] as number;
}

export async function timed(act: () => unknown): Promise<number> {
  const start = performance.now();
  await act();
  return performance.now() - start;
}

/** Measures contenders in turn, changing who goes first. The first `warm` rounds do not count. */
export async function inTurn<Name extends string, Value>(
  rounds: number,
  contenders: Record<Name, (round: number) => Promise<Value>>,
  warm = 0,
): Promise<Record<Name, Value[]>> {
  const names = Object.keys(contenders) as Name[];
  const values = Object.fromEntries(names.map((name) => [name, [] as Value[]])) as Record<Name, Value[]>;
  for (let round = 0; round < warm + rounds; round++) {
    for (const name of round % 2 ? [...names].reverse() : names) {
      const value = await contenders[name](round);
      if (round >= warm) values[name].push(value);
    }
  }
  return values;
}

/** The time of a whole process, which must succeed. */
export function timeProcess(box: Sandbox, command: string, ...args: string[]): Promise<number> {
  return timed(async () => {
    const child = spawn(command, args, { cwd: box.root, env: box.env, stdio: ['ignore', 'pipe', 'pipe'] });
    let said = '';
    child.stdout.resume();
    child.stderr.on('data', (text) => (said += text));
    const [code] = await once(child, 'close');
    if (code !== 0) throw new Error(`${command} ${args.join(' ')} exited with ${code}: ${said}`);
  });
}

export function timeKickoff(box: Sandbox, ...args: string[]): Promise<number> {
  return timeProcess(box, 'node', COMMAND, ...args);
}

/** Resolves with the time of the move of `main` after which `isDone` holds. */
export function moved(gitDir: string, isDone: () => boolean = () => true): Promise<number> {
  const read = (): string => fs.readFileSync(`${gitDir}/refs/heads/main`, 'utf8');
  let tip = read();
  return new Promise((resolve) => {
    const watcher = fs.watch(`${gitDir}/refs/heads`, () => {
      for (let now = performance.now(); read() !== tip; now = performance.now()) {
        tip = read();
        if (!isDone()) continue;
        watcher.close();
        return resolve(now);
      }
    });
  });
}

/** The time from the start of `act` to that move. */
export async function timeToCommit(gitDir: string, act: () => unknown, isDone?: () => boolean): Promise<number> {
  const end = moved(gitDir, isDone);
  const start = performance.now();
  await act();
  return (await end) - start;
}

export function residentMegabytes(pid: number | undefined): number {
  return Number(/VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** Of all its threads and of the children that it has waited for. */
export function cpuMilliseconds(pid: number | undefined): number {
  const fields = fs
    .readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * 10, 0);
}

function figure(value: number): string {
  return value.toLocaleString('en', { maximumFractionDigits: value >= 100 ? 0 : value >= 10 ? 1 : 2 });
}

export const TABLE_HEAD = `| Work | kickoffd | Baseline | Its figure | Ratio | Goal | Met |\n${'| --- '.repeat(7)}|`;

export function tableRow({ work, unit, ours, baseline, goal }: Row): string {
  const cell = (values: readonly number[]): string =>
    `${(values.length > 1 ? [0.5, 0.95] : [0.5]).map((share) => figure(quantile(values, share))).join(' / ')} ${unit}`.trim();
  const score = quantile(ours, 0.5) / (baseline ? quantile(baseline.values, 0.5) : 1);
  const bound = goal && ('most' in goal ? `≤ ${figure(goal.most)}` : `≥ ${figure(goal.least)}`);
  const cells = [
    work,
    cell(ours),
    baseline?.name,
    baseline && cell(baseline.values),
    baseline && `${figure(score)}×`,
    bound && `${bound}${baseline ? '×' : ` ${unit}`}`.trim(),
    goal && (('most' in goal ? score <= goal.most : score >= goal.least) ? 'yes' : 'no'),
  ];
  return `| ${cells.map((text) => text ?? '').join(' | ')} |`;
}
