import type { VNode } from 'preact';
import type { DebateView } from '../debate.js';
import { Trouble } from './notice.js';
import { dollars, duration, facts, words } from './wording.js';

const { debate } = words;

type Speech = DebateView['round_history'][number]['turns'][number];
type Claims = ReadonlyMap<string, DebateView['claims'][number]>;

export function costOf(ms: number, cost: Pick<Speech, 'input_tokens' | 'output_tokens' | 'cost_usd'>): string {
  const tokens = cost.input_tokens + cost.output_tokens;
  return facts(duration(ms), tokens > 0 && debate.tokens(tokens), cost.cost_usd !== null && dollars(cost.cost_usd));
}

export function termOf(word: string): string {
  return Object.hasOwn(debate.terms, word) ? (debate.terms[word] as string) : word;
}

export function Vote({ about, vote, title }: { about: string; vote: string; title?: string }): VNode {
  return (
    <li class={`badge ${vote === 'agree' ? 'good' : vote === 'disagree' ? 'bad' : 'calm'}`} title={title}>
      {about} {termOf(vote)}
    </li>
  );
}

function Aside({ label, text }: { label: string; text: string | undefined }): VNode | null {
  return text ? (
    <p class="aside">
      <b>{label}</b> {text}
    </p>
  ) : null;
}

function Said({ speech, claims }: { speech: Speech; claims: Claims }): VNode {
  const { answer, raised, changed_mind, changed_votes, failure } = speech;
  return (
    <>
      <Trouble problem={failure} />
      {answer && <p class="lines">{answer.position}</p>}
      {changed_mind && (
        <div class="turned">
          <b>{debate.changedMind}</b>
          {answer?.changed_because && <p>{answer.changed_because}</p>}
          {changed_votes.length > 0 && (
            <ul class="chips">
              {changed_votes.map((id) => (
                <Vote key={id} about={`${id} →`} vote={answer?.votes?.[id] ?? 'abstain'} title={claims.get(id)?.text} />
              ))}
            </ul>
          )}
        </div>
      )}
      {answer?.reasons && (
        <ul class="points">
          {answer.reasons.map((reason) => (
            <li key={reason}>{reason}</li>
          ))}
        </ul>
      )}
      {raised.map((id) => (
        <Aside key={id} label={id} text={claims.get(id)?.text} />
      ))}
      {answer?.objections?.map(({ claim, reason }) => (
        <Aside key={claim + reason} label={debate.objects(claim)} text={reason} />
      ))}
      <Aside label={debate.alternatives} text={answer?.alternatives} />
      <Aside label={debate.commonGround} text={answer?.common_ground} />
      <footer class="quiet">{costOf(speech.ms, speech)}</footer>
    </>
  );
}

/** Each speaker keeps a column through the rounds. Where each speaks once, the turns follow each other instead. */
export function Rounds({ view }: { view: DebateView }): VNode {
  const claims: Claims = new Map(view.claims.map((claim) => [claim.id, claim]));
  const hasColumns = view.round_history[0]?.turns.length === view.seats.length;
  return (
    <>
      {view.round_history.map(({ round, ms, turns }) => (
        <section key={round} aria-label={debate.round(round)}>
          <h2>
            {debate.round(round)} <span class="quiet">{duration(ms)}</span>
          </h2>
          <div class="speakers">
            {view.seats.map(({ seat, provider, persona }) => {
              const speech = turns.find((turn) => turn.seat === seat);
              const name = persona ?? seat;
              const voice = speech?.provider ?? provider;
              return (
                (speech || hasColumns) && (
                  <article key={seat} class="card speech" aria-label={name}>
                    <h3>
                      {name} <span class="quiet">{facts(voice !== name && voice, speech?.model)}</span>
                    </h3>
                    {speech ? <Said speech={speech} claims={claims} /> : <p class="quiet">{debate.absent}</p>}
                  </article>
                )
              );
            })}
          </div>
        </section>
      ))}
    </>
  );
}
