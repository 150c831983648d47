import type { Edit } from '../../core/action.js';
import { inline, oneLine, quoted } from '../../core/escape.js';
import { identityIn, newIdentity } from '../../core/identity.js';
import { IDENTITY_FILE, projectPaths } from '../../core/paths.js';
import { isProblem, type Problem, problem } from '../../core/problem.js';
import type { Gate } from '../../core/report.js';
import { type File, settlesAt } from '../../core/view.js';
import { type Ruling, readRuling, sameDocuments } from './approval.js';
import { factsOf } from './brief.js';
import { type Clearance, observeClearance, release } from './dispatch.js';
import { checkOutput, readMeetingRecord, readOutput, type Verdict } from './outputs.js';
import { generated, type KickoffView, type Outcome, type Project, transition } from './project.js';
import { GATES, type GateNumber, PHASE_NAMES, POINTS, pointOf, type State, withPoint } from './state.js';
import { reopen } from './transitions.js';

/** The first approval point that is reached and not passed. */
export function openGate(state: State): GateNumber | undefined {
  return GATES.find((gate) => {
    const reached = gate === 3 ? state.phases[3].status === 'in_progress' : state.phases[gate].status === 'completed';
    return reached && (gate === 3 || !['approved', 'reported'].includes(pointOf(state, gate).status));
  });
}

export interface Review {
  readonly number: GateNumber;
  readonly files: readonly File[];
  readonly gate: Gate;
  /** Whether the request shows these documents and this advice. */
  readonly requested: boolean;
  readonly verdict: Verdict;
  readonly advice?: File;
  readonly openItems: readonly string[];
  readonly ruling?: Ruling;
  readonly clearance?: Clearance;
  readonly problems: readonly Problem[];
}

/** The repository's ID; empty if it has none yet. */
async function identityOf(view: KickoffView): Promise<string | Problem> {
  const file = view.trustedIdentity ? undefined : await view.read(IDENTITY_FILE);
  if (isProblem(file)) return file;
  if (!file) return view.trustedIdentity ?? '';
  return (
    identityIn(file.text) ??
    problem('invalid_identity', IDENTITY_FILE, 'It holds no repository ID.', 'Restore it from git, or delete it.')
  );
}

export async function observeGate(
  project: Project,
  view: KickoffView,
  number = openGate(project.state) as GateNumber,
): Promise<Review> {
  const { name, state } = project;
  const phase = number === 0 ? 0 : 2;
  const point = pointOf(state, number);
  const output = await readOutput(project, phase, view);
  const identity = await identityOf(view);
  const found = await view.read(projectPaths.advice(name));
  const advice = isProblem(found) ? undefined : found;
  const gate: Gate = {
    phase: number,
    attempt: state.attempt,
    repository: isProblem(identity) ? '' : identity,
    documents: Object.fromEntries(output.files.map(({ path, id }) => [path, id])),
    previous: point.previous,
    request: projectPaths.request(name),
  };
  const requested =
    sameDocuments(point.documents, gate.documents) &&
    point.advice === advice?.id &&
    gate.repository !== '' &&
    output.files.every(({ committed }) => committed);
  const { ruling, problems } = await readRuling(project.events, name, gate, view);
  // Documents that passed when they were requested are checked again only when something hangs on it.
  const checked =
    requested && !ruling ? { problems: output.problems } : await checkOutput(project, phase, output, view);
  const verdict = isProblem(identity) ? { problems: [identity] } : checked;
  const meeting = requested || phase === 0 ? undefined : await readMeetingRecord(project, view);
  const openItems = [...new Set([...(verdict.plan?.openItems ?? []), ...(meeting?.openItems ?? [])])];
  const clearance =
    number === 3 && ruling?.decision === 'approve' ? await observeClearance(project, gate, view) : undefined;
  return { number, files: output.files, gate, requested, verdict, advice, openItems, ruling, clearance, problems };
}

function requestText(project: Project, { number, files, verdict: { plan }, advice, openItems }: Review): string {
  const { state } = project;
  const lines = (text = ''): string[] =>
    text
      .split('\n')
      .slice(0, 40)
      .map((line) => inline(oneLine(line, 1000)));
  const note = state.phases[number === 0 ? 0 : 2].note;
  return project.templates.render('kickoff/approval-request', state.language, {
    ...factsOf(project, state),
    final: number === 3,
    documents: files.map(({ path, id }) => ({ path: inline(path), id })),
    research: number === 0 && quoted(files[0]?.text.slice(0, 3000) ?? ''),
    plan: plan && {
      goal: lines(plan.goal),
      scope: lines(plan.scope),
      team: inline(plan.team),
      decisions: plan.decisions.slice(0, 100).map((text) => inline(oneLine(text, 1000))),
      tasks: plan.tasks,
    },
    openItems: openItems.slice(0, 100).map((text) => inline(oneLine(text, 1000))),
    note: note && quoted(note),
    advice: advice && quoted(advice.text.slice(0, 20_000)),
  });
}

function request(project: Project, review: Review): Outcome {
  const { name, state } = project;
  const { number, files, gate, advice, verdict } = review;
  const { documents, previous } = pointOf(state, number);
  const changed = documents !== undefined && !sameDocuments(documents, gate.documents);
  const next = withPoint(state, number, {
    status: 'pending',
    documents: gate.documents,
    previous: changed ? documents : previous,
    advice: advice?.id,
  });
  const identity: Edit[] = gate.repository ? [] : [{ op: 'write', path: IDENTITY_FILE, text: newIdentity() }];
  const text = `${oneLine(verdict.plan?.goal ?? state.topic, 400)}\nRead ${gate.request}, then run: kickoff approve ${name}`;
  return transition(project, next, {
    summary: documents
      ? 'renew the approval request'
      : number === 3
        ? 'request approval'
        : `request approval of the ${PHASE_NAMES[number]}`,
    phase: number,
    trigger: documents ? 'edit' : 'sequence',
    edits: [
      ...identity,
      ...files.map(({ path }): Edit => ({ op: 'keep', path })),
      generated(project, gate.request, requestText(project, review)),
    ],
    notices: documents && !changed ? [] : [{ event: 'approval_needed', title: `${name}: approval needed`, text }],
  });
}

export function decideGate(project: Project, review: Review): Outcome {
  const { name, state, settings } = project;
  const { number, files, gate, ruling, verdict, clearance } = review;
  const at = project.now.toISOString();
  if (number !== 3 && settings.kickoff.gates[POINTS[number]] === 'report') {
    const edits: Edit[] = [{ op: 'remove', path: gate.request }];
    const summary = `report the ${PHASE_NAMES[number]}`;
    return transition(project, withPoint(state, number, { status: 'reported', at }), {
      summary,
      phase: number,
      trigger: 'configuration',
      edits,
    });
  }
  if (ruling?.decision === 'reject') {
    const back = reopen(project, state, number === 0 ? 0 : 2, ruling.reason ?? undefined);
    const rejected = withPoint(back.state, number, { status: 'rejected', by: ruling.by, at, reason: ruling.reason });
    return transition(project, rejected, {
      summary: 'reject',
      phase: number,
      trigger: 'approval',
      actor: ruling.by,
      edits: back.edits,
    });
  }
  if (verdict.problems.length > 0) {
    return {
      activity: 'waiting',
      waitingFor: 'the documents to pass their checks again',
      problems: [...verdict.problems, ...review.problems],
    };
  }
  if (!review.requested) {
    const wakeAt = pointOf(state, number).documents && files.map((file) => settlesAt(file, project.now)).find(Boolean);
    if (wakeAt)
      return { activity: 'running', waitingFor: 'an edit of the documents to end', wakeAt, problems: review.problems };
    return { ...request(project, review), problems: review.problems };
  }
  if (!ruling) {
    return {
      activity: 'approval',
      waitingFor: `approval (read ${gate.request})`,
      next: `kickoff approve ${name}`,
      gate,
      problems: review.problems,
    };
  }
  const approved = withPoint(state, number, {
    status: 'approved',
    by: ruling.by,
    at,
    verified: ruling.verified,
    reason: undefined,
  });
  if (clearance && verdict.plan)
    return release(project, approved, { ruling, gate, team: verdict.plan.team, clearance });
  const edits: Edit[] = [
    { op: 'keep', path: ruling.path },
    { op: 'remove', path: gate.request },
  ];
  return transition(project, approved, {
    summary: `approve the ${PHASE_NAMES[number]}`,
    phase: number,
    trigger: 'approval',
    actor: ruling.by,
    edits,
  });
}
