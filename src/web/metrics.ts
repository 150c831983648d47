import type { Activity, Report } from '../core/report.js';
import type { Status } from '../engine/status.js';
import type { Overview } from './protocol.js';

const STATES = Object.keys({
  running: 0,
  waiting: 0,
  approval: 0,
  blocked: 0,
  paused: 0,
  cancelled: 0,
  dispatched: 0,
  done: 0,
} satisfies Record<Activity, 0>);

function gauge(name: string, help: string, value: number | boolean | readonly Report[]): string {
  const samples =
    typeof value === 'object'
      ? STATES.map((state) => `{state="${state}"} ${value.filter((report) => report.state === state).length}`)
      : [` ${Number(value)}`];
  const metric = `kickoff_${name}`;
  return [`# HELP ${metric} ${help}`, `# TYPE ${metric} gauge`, ...samples.map((one) => metric + one), ''].join('\n');
}

/** Prometheus text. It is served without the token, so it holds numbers and fixed words only. */
export function metricsOf(
  { daemon, projects, runs, problems }: Status,
  { spent, budget, providers }: Overview,
): string {
  const own = [...projects, ...runs].reduce((sum, report) => sum + report.problems.length, 0);
  return [
    gauge('daemon_running', 'Whether a daemon watches the repository.', daemon.running),
    gauge('paused', 'Whether everything is paused.', daemon.paused !== null),
    gauge('commits_held', 'Whether something keeps commits from being made.', daemon.waiting !== null),
    gauge('projects', 'Projects, by state.', projects),
    gauge('runs', 'Ideas, reviews and debates, by state.', runs),
    gauge('questions', 'Runs that wait for an answer.', runs.filter(({ question }) => question !== undefined).length),
    gauge('problems', 'Problems that status lists.', problems.length + own),
    gauge('calls_today', 'Model calls today, by UTC.', spent.calls),
    gauge('calls_per_day_limit', 'The budget for model calls.', budget.callsPerDay),
    gauge('input_tokens_today', 'Input tokens that providers reported today.', spent.inputTokens),
    gauge('output_tokens_today', 'Output tokens that providers reported today.', spent.outputTokens),
    gauge('usd_today', 'US dollars that were reported or priced today.', spent.usd ?? 0),
    gauge('usd_per_day_limit', 'The budget in US dollars.', budget.usdPerDay),
    gauge('providers', 'Trusted providers.', providers.length),
    gauge('providers_cooling', 'Providers left alone after a failure.', providers.filter((one) => one.cooling).length),
  ].join('');
}
