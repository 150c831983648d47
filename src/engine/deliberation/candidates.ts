import { distrust, problemsOf } from '../../config/load.js';
import { describeProblem, isProblem, type Problem } from '../../core/problem.js';
import { whyAbsent } from '../../providers/attendance.js';
import { openProviders } from '../../providers/panel.js';
import { digest } from '../../providers/records.js';
import { reviewOptions, reviewSpeakers } from '../../workflows/review/settings.js';
import type { Workspace } from '../workspace.js';

export interface Candidate {
  readonly speaker: string;
  readonly kind: string;
  readonly available: boolean;
  readonly reason: string | null;
}

export interface Candidates {
  readonly candidates: readonly Candidate[];
  /** Who speaks if nobody is named; empty if they are too few. */
  readonly default_speakers: readonly string[];
  readonly min_speakers: number;
  readonly max_rounds: number;
  /** Of the configuration: a provider that is not trusted yet is no candidate. */
  readonly problems: readonly Problem[];
}

/** The trusted providers, and what keeps each from speaking as far as that shows without calling a model. */
export async function listCandidates({ repository, setup }: Workspace): Promise<Candidates | Problem> {
  const { config, invalid, trusted } = setup;
  const options = invalid ?? reviewOptions(config, (name) => process.env[name]);
  if (isProblem(options)) return options;
  const health = openProviders(repository).health();
  const candidates = await Promise.all(
    Object.entries(config.providers).map(async ([speaker, settings]): Promise<Candidate> => {
      const changed = settings.kind === 'command' ? distrust(settings.command, repository.root, trusted) : undefined;
      const fault = changed ?? (await whyAbsent(speaker, settings, repository.root));
      const cooling = health.find((entry) => entry.provider === speaker && entry.settings === digest(settings));
      const reason = fault
        ? describeProblem(fault)
        : cooling && `${cooling.why.message} It cools down until ${new Date(cooling.until).toISOString()}.`;
      return { speaker, kind: settings.kind, available: !reason, reason: reason ?? null };
    }),
  );
  const providers = Object.fromEntries(candidates.flatMap((one) => (one.available ? [[one.speaker, one]] : [])));
  const chosen = reviewSpeakers({ ...config, providers }, options);
  return {
    candidates,
    default_speakers: isProblem(chosen) ? [] : chosen,
    min_speakers: options.minSpeakers,
    max_rounds: options.maxRounds,
    problems: problemsOf(setup),
  };
}
