import { oneLine } from '../../../core/escape.js';
import { slug } from '../../../core/names.js';
import { CONFIG_FILE } from '../../../core/paths.js';
import { isProblem, type Problem, problem } from '../../../core/problem.js';
import type { Speaker } from '../../../core/speaker.js';
import type { Claim } from '../../../debate/claims.js';
import { runDebate } from '../../../debate/debate.js';
import type { Receipt } from '../../../debate/receipt.js';
import { recordEdits } from '../../../debate/record.js';
import { renderCaveats } from '../../../debate/render.js';
import type { Seat } from '../../../debate/setup.js';
import type { Delivery } from '../assignment.js';
import { readMeeting } from '../meeting-record.js';
import { background, type Commission } from './commission.js';
import { carryOver } from './page.js';
import { checkedSayer, say, unsupported } from './text.js';

/** Where in the three documents an agreement can go. */
const CATEGORIES = ['decision', 'goal', 'scope', 'non_goal', 'acceptance', 'task', 'background'];

function seatsFor({ tools, word }: Commission, speakers: readonly Speaker[]): Seat[] {
  const { personas } = tools.settings.kickoff;
  const names = personas.map(({ name }) => oneLine(name));
  return personas.map(({ focus, provider }, index) => {
    const name = names[index] as string;
    const key = `focus_${name.toLowerCase()}`;
    return {
      id: names.indexOf(name) === index ? name : `${name} (${index + 1})`,
      speaker: speakers.find((speaker) => speaker.name === provider) ?? (speakers[index % speakers.length] as Speaker),
      persona: { name, focus: focus ?? (word(key) === key ? undefined : word(key)) },
    };
  });
}

function convene(commission: Commission, speakers: readonly Speaker[]): Promise<Receipt> {
  const { tools, project, topic, language, current, note, word } = commission;
  return runDebate({
    run: `meeting-${slug(project, 24)}-${tools.seed.toString(16)}`,
    question: topic,
    context: [
      ...background({ ...commission, topic: '' }),
      ...current.map(({ text }) => ({ label: word('earlier'), text })),
    ],
    instructions: tools.templates.render('phases/meeting-task', language, { note, revising: current.length > 0 }),
    strategy: 'debate',
    seats: seatsFor(commission, speakers),
    policy: {
      rounds: tools.settings.kickoff.cycles,
      stopAtAgreement: true,
      closing: 'none',
      questions: true,
      categories: CATEGORIES,
    },
    language,
    templates: tools.templates,
    seed: tools.seed,
    timeoutSeconds: tools.settings.debate.timeout,
  });
}

function recordOf(
  commission: Commission,
  receipt: Receipt,
  dropped: readonly string[],
): { text: string; summary: string } {
  const { tools, project, topic, date, language, research, targets, word } = commission;
  const path = targets[0] as string;
  const checked = checkedSayer(path, tools, word);
  const names = (seats: readonly string[]): string => seats.map(say).join(', ');
  const present = receipt.round_history.at(-1)?.turns.filter(({ answer }) => answer).length;
  const view = (claim: Claim, index: number): object => ({
    number: index + 1,
    id: claim.id,
    text: say(claim.text) + unsupported(`${claim.text} ${claim.evidence}`, path, tools, word),
    evidence: claim.evidence.trim() && checked(claim.evidence),
    count: `${claim.supporters.length}/${present}`,
    place: word(`place_${claim.category}`),
    standing: word(claim.kind === 'question' ? 'question' : claim.voted ? claim.status : 'unvoted'),
    severity: word(claim.severity ?? ''),
    by: names(claim.raised_by),
    supporters: names(claim.supporters),
    opponents: names(claim.opponents),
    objections: claim.objections.map(({ seat, round, reason }) => ({
      seat: say(seat),
      round,
      reason: checked(reason),
    })),
  });
  const claims = receipt.claims.filter(({ duplicate_of }) => !duplicate_of);
  const data = {
    project: say(project),
    topic: say(oneLine(topic, 600)),
    date,
    research: research?.path,
    personas: names(receipt.seats.map(({ seat, provider }) => `${seat} (${provider})`)),
    cycles: receipt.round_history.length,
    forced: receipt.ending !== 'agreement',
    dropped: names(dropped),
    caveats: renderCaveats(receipt, tools.templates),
    agreements: claims.filter(({ id }) => receipt.agreements.includes(id)).map(view),
    open: claims
      .filter(
        ({ kind, status }) =>
          kind !== 'risk' && (kind === 'question' || status === 'disputed' || status === 'minority'),
      )
      .map(view),
    dissent: claims.filter(({ opponents, objections }) => opponents.length + objections.length > 0).map(view),
    risks: claims.filter(({ kind, status }) => kind === 'risk' && status !== 'rejected').map(view),
    positions: receipt.round_history.flatMap(({ round, turns }) =>
      turns.flatMap(({ seat, answer }) => {
        if (!answer) return [];
        const because = answer.changed_because?.trim();
        return { round, seat: say(seat), position: checked(answer.position), because: because && checked(because) };
      }),
    ),
  };
  return {
    text: tools.templates.render('phases/meeting', language, data),
    summary: oneLine(tools.templates.render('phases/meeting-summary', language, data)),
  };
}

export async function holdMeeting(commission: Commission): Promise<Delivery | Problem> {
  const { tools, project, targets, current } = commission;
  const path = targets[0] as string;
  const known = tools.speakers.map(({ name }) => name);
  const stray = tools.settings.kickoff.personas.find(
    ({ provider }) => provider !== undefined && !known.includes(provider),
  );
  if (stray || known.length === 0) {
    const message = stray
      ? `The persona "${stray.name}" names "${stray.provider}", which is no trusted provider.`
      : 'No provider is configured.';
    return problem(
      'no_provider',
      CONFIG_FILE,
      message,
      'Correct it and run "kickoff trust", or make this phase manual.',
    );
  }
  // One provider is enough: when those that failed took the quorum with them, the others hold the meeting anew.
  let speakers = tools.speakers;
  let receipt = await convene(commission, speakers);
  while (receipt.problem) {
    const failed = receipt.failed_providers;
    speakers = speakers.filter(({ name }) => !failed.includes(name));
    if (speakers.length === 0 || failed.length === 0) return receipt.problem;
    receipt = await convene(commission, speakers);
  }
  if (receipt.agreements.length === 0) {
    const points = receipt.dissent.slice(0, 3).map(({ text }) => `"${oneLine(text, 120)}"`);
    return problem(
      'no_agreement',
      null,
      `The meeting agreed on nothing in ${receipt.round_history.length} cycles. Proposed: ${points.join(', ')}.`,
      `Give it a direction with "kickoff redo ${project} --phase 1 --note TEXT", or write the record yourself.`,
    );
  }
  const { text, summary } = recordOf(
    commission,
    receipt,
    known.filter((name) => !speakers.some((speaker) => speaker.name === name)),
  );
  const paper = { path, text: carryOver(text, current[0]?.text) };
  const record = readMeeting(paper);
  const debate = { run: receipt.run_id, edits: recordEdits(receipt.run_id, receipt, tools.templates) };
  return isProblem(record) ? record : { papers: [paper], providers: receipt.usable_providers, summary, debate };
}
