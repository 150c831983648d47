import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { baseName } from '../../core/paths.js';
import type { Problem } from '../../core/problem.js';
import type { Gate, ProjectReport } from '../../core/report.js';
import type { BallotView, Decision } from '../protocol.js';
import { call, type Reply } from './client.js';
import { FormDialog } from './dialog.js';
import { Diff } from './diff.js';
import { Loaded, Trouble } from './notice.js';
import { PaperView } from './paper.js';
import { linkTo } from './route.js';
import { facts, words } from './wording.js';

const { approval } = words;

/** What each project's gate was when it was last on screen: whoever comes back is told what they have not read. */
const lastShown = new Map<string, Gate>();

/** A reason outlives its dialog, which closes when the documents change. */
const drafts = new Map<string, string>();

const versionOf = (gate: Gate | null): string => JSON.stringify([gate?.phase, gate?.attempt, gate?.documents]);

function Checks({ plan, openItems }: BallotView): VNode {
  const passed = plan
    ? [approval.form, approval.sections(plan.team), approval.cited(plan.decisions.length), approval.tasks(plan.tasks)]
    : [approval.research];
  return (
    <div class="pair">
      <section class="card" aria-label={approval.checks}>
        <h2>{approval.checks}</h2>
        <ul class="checks">
          {passed.map((check) => (
            <li key={check}>{check}</li>
          ))}
        </ul>
      </section>
      <section class="card" aria-label={approval.openItems}>
        <h2>{approval.openItems}</h2>
        {openItems.length === 0 && <p class="quiet">{approval.noOpenItems}</p>}
        <ul class="points">
          {openItems.map((item) => (
            <li key={item}>{item}</li>
          ))}
        </ul>
      </section>
    </div>
  );
}

interface SigningProps {
  readonly ballot: BallotView;
  readonly decide: (decision: Decision['decision'], reason?: string) => Promise<Reply<unknown>>;
}

function Signing({ ballot: { gate, documents }, decide }: SigningProps): VNode {
  const [decision, setDecision] = useState<Decision['decision']>();
  const rejects = decision === 'reject';
  return (
    <div class="signing">
      <p class="quiet clamp">
        {facts(approval.attempt(gate.attempt), documents.map(({ path }) => baseName(path)).join(', '))}
      </p>
      <div class="buttons">
        <button type="button" onClick={() => setDecision('reject')}>
          {approval.reject}
        </button>
        <button type="button" class="primary" onClick={() => setDecision('approve')}>
          {approval.approve}
        </button>
      </div>
      {decision && (
        <FormDialog
          title={rejects ? approval.rejectTitle : gate.phase === 3 ? approval.approveFinal : approval.approveStep}
          submit={rejects ? approval.signReject : approval.signApprove}
          act={({ reason }) => decide(decision, reason)}
          onClose={() => setDecision(undefined)}
        >
          {rejects && (
            <label>
              {approval.reason}
              <textarea
                name="reason"
                rows={4}
                defaultValue={drafts.get(gate.request)}
                onInput={(event) => drafts.set(gate.request, event.currentTarget.value)}
                required
              />
            </label>
          )}
          <p class="quiet">{approval.versions}</p>
          <ul class="versions">
            {documents.map(({ path, id }) => (
              <li key={path}>
                <code>{facts(id.slice(0, 12), path)}</code>
              </li>
            ))}
          </ul>
        </FormDialog>
      )}
    </div>
  );
}

/** The documents stay as they were fetched until the reader asks for others; a decision names these versions. */
export function Approval({ project: { project: name, gate: current } }: { project: ProjectReport }): VNode {
  const [reply, setReply] = useState<Reply<BallotView>>();
  const [refusal, setRefusal] = useState<Problem>();
  const top = useRef<HTMLDivElement>(null);
  const show = (next: Reply<BallotView>, because?: Problem): void => {
    if (next.value) lastShown.set(name, next.value.gate);
    setReply(next);
    setRefusal(because);
  };
  useLayoutEffect(() => {
    if (typeof reply?.value?.sinceShown === 'string') top.current?.scrollIntoView();
  }, [reply]);
  const load = async (): Promise<void> => show(await call('ballot', { name, shown: lastShown.get(name) }));
  const awaited = reply?.value ? undefined : versionOf(current);
  useEffect(() => void (awaited !== undefined && load()), [awaited]);

  const decide = async (
    ballot: BallotView,
    decision: Decision['decision'],
    reason?: string,
  ): Promise<Reply<unknown>> => {
    const answer = await call('decision', { name, shown: ballot.gate, decision, reason } satisfies Decision);
    if (!answer.problem) {
      lastShown.delete(name);
      drafts.delete(ballot.gate.request);
      location.hash = linkTo(name, { tab: 'timeline' });
    } else if (answer.ballot) show({ value: answer.ballot }, answer.problem);
    return answer;
  };
  return (
    <div class="stack" ref={top}>
      <Loaded reply={reply}>
        {(ballot) => (
          <>
            <Trouble problem={refusal} />
            {ballot.sinceShown !== null && <Diff title={approval.sinceShown} diff={ballot.sinceShown} />}
            <Checks {...ballot} />
            {ballot.advice && <PaperView paper={ballot.advice} title={approval.advice} name={name} />}
            {ballot.changes !== null && ballot.changes !== ballot.sinceShown && (
              <Diff title={approval.changes} diff={ballot.changes} />
            )}
            {ballot.documents.map((paper) => (
              <PaperView key={paper.path} paper={paper} name={name} />
            ))}
            <div class="dock">
              {versionOf(current) !== versionOf(ballot.gate) && (
                <div class="notice warn" role="status">
                  {approval.outdated}
                  <button type="button" onClick={load}>
                    {approval.refresh}
                  </button>
                </div>
              )}
              {/* Other versions get a closed dialog, so that a second click cannot sign what was not read. */}
              <Signing
                key={versionOf(ballot.gate)}
                ballot={ballot}
                decide={(...verdict) => decide(ballot, ...verdict)}
              />
            </div>
          </>
        )}
      </Loaded>
    </div>
  );
}
