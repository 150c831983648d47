import type { VNode } from 'preact';
import type { DebateView } from '../debate.js';
import { Bar } from './bar.js';
import { useReply } from './client.js';
import { Loaded, Trouble } from './notice.js';
import { costOf, Rounds, termOf, Vote } from './rounds.js';
import { facts, words } from './wording.js';

const { debate } = words;
const BEST_SCORE = 10;

function Outcome({ view }: { view: DebateView }): VNode {
  const { gate_status: status, verdict, usage } = view;
  return (
    <section class="card">
      <p class="quiet">
        <span class={`badge ${status === 'passed' ? 'good' : status === 'blocked' ? 'bad' : 'warn'}`}>
          {debate.outcomes[status] ?? status}
        </span>{' '}
        {facts(
          view.effective_strategy,
          debate.calls(usage.calls),
          costOf(view.timings.total_ms, usage),
          ...view.degraded_reasons,
        )}
      </p>
      <Trouble problem={view.problem} />
      {view.recommendation && (
        <>
          <h2>{debate.recommendation}</h2>
          <p class="lines">{view.recommendation}</p>
        </>
      )}
      {verdict && <p class="lines quiet">{verdict.reasoning}</p>}
      {verdict?.winner && <p class="quiet">{debate.winner(verdict.winner)}</p>}
      {verdict?.contested && <p class="notice warn">{debate.contested}</p>}
      <ul class="quiet">
        {view.judgements.map((turn) => (
          <li key={turn.seat + turn.provider}>
            {facts(
              `${debate.judge}: ${turn.provider}`,
              turn.model,
              termOf(turn.seat),
              costOf(turn.ms, turn),
              turn.failure?.message,
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}

function Ranking({ ideas }: { ideas: NonNullable<DebateView['verdict']>['top_ideas'] }): VNode {
  return (
    <section class="card" aria-label={debate.ranking}>
      <h2>
        {debate.ranking} <span class="quiet">{debate.formula}</span>
      </h2>
      <ol class="ranking">
        {ideas.map(({ rank, title, reason, impact, confidence, ease, score }) => (
          <li key={rank}>
            <div class="what">
              <strong>
                {rank}. {title}
              </strong>
              <p class="quiet">{reason}</p>
            </div>
            <div>
              <Bar share={score / BEST_SCORE} />
              <p class="quiet">
                {facts(...[impact, confidence, ease].map((value, at) => `${debate.ice[at]} ${value}`))}
              </p>
            </div>
            <b>{score.toFixed(2)}</b>
          </li>
        ))}
      </ol>
    </section>
  );
}

function Claims({ title, claims }: { title: string; claims: DebateView['claims'] }): VNode {
  return (
    <section class="card" aria-label={title}>
      <h2>
        {title} <span class="quiet">{claims.length}</span>
      </h2>
      {claims.length === 0 && <p class="quiet">{debate.nothing}</p>}
      <ul class="claims">
        {claims.map(({ id, kind, text, evidence, severity, status, votes, objections }) => (
          <li key={id}>
            <p>
              <b class="quiet">{id}</b> {text}{' '}
              {kind === 'risk' && <span class="badge warn">{facts(termOf(kind), severity && termOf(severity))}</span>}{' '}
              {kind !== 'question' && status !== 'agreed' && <span class="badge calm">{termOf(status)}</span>}
            </p>
            {evidence && <p class="quiet">{evidence}</p>}
            {kind !== 'question' && (
              <ul class="chips">
                {Object.entries(votes)
                  .sort()
                  .map(([seat, vote]) => (
                    <Vote key={seat} about={`${seat}:`} vote={vote} />
                  ))}
              </ul>
            )}
            {objections.map(({ seat, round, reason }) => (
              <p key={seat + round + reason} class="aside">
                <b>{facts(seat, debate.round(round))}</b> {reason}
              </p>
            ))}
          </li>
        ))}
      </ul>
    </section>
  );
}

/** Everything in here is a model's text, and is only ever put into the page as text. */
function Proceedings({ view }: { view: DebateView }): VNode {
  const ideas = view.verdict?.top_ideas ?? [];
  const own = view.claims.filter(({ duplicate_of }) => duplicate_of === null);
  const questions = own.filter(({ kind }) => kind === 'question');
  const votable = own.filter(({ kind }) => kind !== 'question');
  // An agreed claim that somebody is still against is on both sides.
  const dissent = votable.filter(
    ({ status, votes }) => status !== 'agreed' || Object.values(votes).includes('disagree'),
  );
  return (
    <div class="stack">
      <Outcome view={view} />
      {ideas.length > 0 && <Ranking ideas={ideas} />}
      <Rounds view={view} />
      {view.consensus_metrics && (
        <div class="pair">
          <Claims title={debate.agreement} claims={votable.filter(({ status }) => status === 'agreed')} />
          <Claims title={debate.dissent} claims={dissent} />
        </div>
      )}
      {questions.length > 0 && <Claims title={debate.questions} claims={questions} />}
    </div>
  );
}

export function Debate({ run, revision }: { run: string; revision: unknown }): VNode {
  const reply = useReply<DebateView>('debate', { run }, revision);
  return <Loaded reply={reply}>{(view) => <Proceedings view={view} />}</Loaded>;
}
