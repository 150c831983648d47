import pLimit from 'p-limit';
import { distrust } from '../config/load.js';
import type { Config } from '../config/schema.js';
import type { Job } from '../core/action.js';
import { digest } from '../core/names.js';
import { costOf } from '../core/spend.js';
import type { Tools } from '../core/workflow.js';
import { isManual } from '../providers/attendance.js';
import type { Panel, Providers } from '../providers/panel.js';
import { resolveCommand, runProcess } from '../providers/process.js';
import { gather } from '../repo/evidence.js';
import { reach } from '../repo/points.js';
import { redact } from '../repo/secrets.js';
import { openTemplates } from '../repo/templates.js';
import { Worktree } from '../repo/worktree.js';
import type { Happening } from './activity.js';
import { overrideIn } from './tracked-view.js';
import type { Workspace } from './workspace.js';

export interface Supervision {
  readonly signal: AbortSignal;
  wanted(): boolean;
  emit(happening: Happening): void;
}

const searches = pLimit(2);
const SCANNER_DELAY_MS = 100;

/** What one job works with. The panel must be closed when the job ends. */
export function openTools(
  workspace: Workspace,
  providers: Providers,
  job: Job,
  { signal, wanted, emit }: Supervision,
): { tools: Tools<Config>; panel: Panel } {
  const { repository, records } = workspace;
  const { root } = repository;
  const { config } = workspace.setup;
  // The scanner that the first answer needs is loaded while that answer is awaited.
  setTimeout(() => void redact(''), SCANNER_DELAY_MS).unref();
  const panel = providers.panel({
    settings: config,
    run: job.run,
    try: job.try,
    signal,
    wanted,
    distrust: (command) => distrust(command, root, workspace.setup.trusted),
    redact,
    onTurn(turn) {
      const who = `${turn.provider}${turn.seat && turn.seat !== turn.provider ? ` (${turn.seat})` : ''} ${turn.role}`;
      const how =
        turn.type === 'started'
          ? 'asked'
          : turn.replayed
            ? 'replayed'
            : `${turn.ok ? 'answered' : 'failed'} in ${(turn.ms / 1000).toFixed(1)} s`;
      const cost = turn.type === 'finished' && !turn.replayed ? costOf(turn.usage) : [];
      emit({ kind: 'turn', subject: job.subject, run: job.run, turn, message: [`${who}: ${how}`, ...cost].join(', ') });
      if (turn.type === 'finished') reach('turn:recorded');
    },
  });
  const tools: Tools<Config> = {
    settings: config,
    templates: openTemplates((path) => overrideIn(new Worktree(repository), path)),
    speakers: panel.speakers.filter((one) => !isManual(one) && (job.providers?.includes(one.name) ?? true)),
    seed: Number.parseInt(digest(job.run, 7), 16),
    remember: (name, compute) => records.remember(job.run, name, compute),
    gather: (topic, budgetBytes) => searches(() => gather(repository, topic, budgetBytes)),
    exists: (path) => new Worktree(repository).look(path).stats !== undefined,
    async execute(command, env, timeoutSeconds) {
      const refusal = distrust(config.dispatch.command ?? command, root, workspace.setup.trusted);
      if (refusal) return { started: false, exitCode: null, output: `${refusal.path}: ${refusal.message}` };
      const launch = {
        command: resolveCommand(command, root),
        cwd: root,
        env: { ...process.env, ...env },
        limitBytes: 16_384,
      };
      const { started, exitCode, stdout, stderr } = await runProcess({ ...launch, timeoutSeconds, signal });
      reach('dispatch:ran');
      return { started, exitCode, output: await redact(`${stdout}\n${stderr}`.trim()) };
    },
  };
  return { tools, panel };
}
