import type { VNode } from 'preact';
import type { Overview } from '../protocol.js';
import { Bar } from './bar.js';
import { Cause } from './notice.js';
import { Paged } from './paged.js';
import { CommandButton } from './steering.js';
import { dollars, facts, moment, words } from './wording.js';

const { operations } = words;

function Budget(props: {
  title: string;
  used: number;
  limit: number;
  format: (value: number) => string;
  note: string;
}): VNode {
  const { title, used, limit, format, note } = props;
  const share = limit === 0 ? 1 : used / limit;
  return (
    <div class="card">
      <h3>{title}</h3>
      <p>
        <span class="figure">{format(used)}</span> <span class="quiet">/ {format(limit)}</span>
      </p>
      <Bar share={share} tone={share >= 1 ? 'bad' : share >= 0.8 ? 'warn' : 'busy'} />
      <p class="quiet">{note}</p>
    </div>
  );
}

export function Operations({ overview }: { overview: Overview }): VNode {
  const { daemon, spent, budget, providers, schedules, problems } = overview;
  const used = spent.inputTokens + spent.outputTokens;
  const tokens = used > 0 ? words.debate.tokens(used) : operations.day;
  const priced = spent.usd === null && spent.calls > 0 ? operations.unpriced : operations.day;
  return (
    <>
      <section aria-label={operations.spending}>
        <h2>{operations.spending}</h2>
        <div class="pair">
          <Budget
            title={operations.dollars}
            used={spent.usd ?? 0}
            limit={budget.usdPerDay}
            format={dollars}
            note={priced}
          />
          <Budget
            title={operations.calls}
            used={spent.calls}
            limit={budget.callsPerDay}
            format={String}
            note={tokens}
          />
        </div>
      </section>
      <section aria-label={operations.providers}>
        <h2>{operations.providers}</h2>
        <Paged items={providers} first={50} empty={operations.noProviders}>
          {({ name, kind, cooling }) => (
            <li key={name} class="row">
              <div class="what">
                <strong>{name}</strong> <span class="quiet">{kind}</span>
                {cooling && <Cause problem={cooling.why} />}
              </div>
              <span class={`badge ${cooling ? 'bad' : 'good'}`}>
                {cooling ? operations.cooling(moment(cooling.until)) : operations.ready}
              </span>
            </li>
          )}
        </Paged>
      </section>
      <section aria-label={operations.schedules}>
        <h2>{operations.schedules}</h2>
        <Paged items={schedules} first={50} empty={operations.noSchedules}>
          {({ name, cron, timezone, does, last_run, next_run }) => (
            <li key={name} class="row">
              <div class="what">
                <strong>{name}</strong> <code>{facts(cron, timezone)}</code>
                <p class="quiet">{does}</p>
              </div>
              <div>
                <p>
                  {operations.next}: {moment(next_run)}
                </p>
                <p class="quiet">
                  {operations.last}: {moment(last_run)}
                </p>
              </div>
            </li>
          )}
        </Paged>
      </section>
      <section aria-label={operations.daemon}>
        <h2>{operations.daemon}</h2>
        <div class="card">
          <div class="heading">
            <p class="what">{daemon.running ? operations.running(daemon.pid, daemon.branch) : operations.stopped}</p>
            {daemon.paused === null && <CommandButton label={words.steer.pauseAll} command={{ do: 'pause' }} />}
          </div>
          {problems.map((problem) => (
            <Cause key={JSON.stringify(problem)} problem={problem} />
          ))}
        </div>
      </section>
    </>
  );
}
