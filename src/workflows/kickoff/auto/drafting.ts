import { oneLine } from '../../../core/escape.js';
import { fold } from '../../../core/names.js';
import { CONFIG_FILE } from '../../../core/paths.js';
import { isProblem, type Problem, problem } from '../../../core/problem.js';
import { firstToAnswer } from '../../../debate/first-answer.js';
import { firstWithin } from '../../../debate/shorten.js';
import { askStructured } from '../../../debate/structured.js';
import type { Delivery } from '../assignment.js';
import { citationsIn, type Sources } from '../citations.js';
import { checkDocuments } from '../documents.js';
import { readMeeting } from '../meeting-record.js';
import { background, type Commission } from './commission.js';
import { citation, compose } from './compose.js';
import { type Draft, draftSchema } from './draft.js';
import { CHECKLIST, NOTES, PLAN } from './parts.js';
import { annotated, type Survey, survey } from './survey.js';
import { teamsFor } from './team.js';

const MOST_AGREEMENTS = 40;
const MOST_FILES = 12;
/** A model that takes less has no room left for a draft of full length. */
const SMALL_PROMPT_BYTES = 32_000;

/** Everything that a decision may cite, each in a form that resolves. A correction is on record in the notes. */
function citableSources({ research, meeting, note, targets, word }: Commission, sources: Sources): string[] {
  const plan = targets[PLAN] as string;
  const files = citationsIn(research?.text.slice(0, 100_000) ?? '', plan, sources).filter(({ resolves }) => resolves);
  const all = [
    ...(sources.meeting?.agreements ?? [])
      .slice(0, MOST_AGREEMENTS)
      .map(({ number }) => `${word('meeting_number')}${number}`),
    ...[research?.path, meeting?.path, note && targets[NOTES]].flatMap((path) => path || []),
    ...[...new Set(files.map(({ text }) => text))].slice(0, MOST_FILES),
  ];
  return [...new Set(all)].filter((source) =>
    citationsIn(citation(source), plan, sources).some(({ resolves }) => resolves),
  );
}

export async function draftDocuments(commission: Commission): Promise<Delivery | Problem> {
  const { tools, meeting, research, targets, current, note, language, project, word } = commission;
  const record = meeting
    ? readMeeting(meeting)
    : problem(
        'no_meeting',
        null,
        'There is no meeting record to draft from.',
        `Run "kickoff redo ${project} --phase 1".`,
      );
  if (isProblem(record)) return record;
  const own = [...targets, record.path, research?.path];
  const sources: Sources = { meeting: record, exists: (path) => own.includes(path) || tools.exists(path) };
  const surveyed = [PLAN, NOTES, CHECKLIST].map((document) => survey(commission, document, sources));
  // Both depend on which files exist, and go into the prompt.
  const { citable, uncited } = await tools.remember('sources', async () => ({
    citable: citableSources(commission, sources),
    uncited: surveyed.flatMap(({ entries }) => entries.filter((entry) => entry.uncited).map(({ id }) => id)),
  }));
  const surveys = surveyed.map(
    (document): Survey => ({
      ...document,
      entries: document.entries.map((entry) => ({ ...entry, uncited: uncited.includes(entry.id) })),
    }),
  );
  const teams = teamsFor(commission, (surveys[PLAN] as Survey).page);
  if (teams.length === 0) {
    return problem(
      'no_team',
      CONFIG_FILE,
      `"${oneLine(tools.settings.kickoff.team, 80)}" is not a team's name.`,
      'Set kickoff.team to a name such as dev1-team.',
    );
  }
  // The enum of sources stands in the schema several times. What a small model is not offered, the record covers.
  const schemaFor = (promptBytes: number): ReturnType<typeof draftSchema> => {
    const offered = firstWithin(citable, Math.min(3000, promptBytes / 80));
    const whole = citable.filter((source) => source === record.path || source === targets[NOTES]);
    return draftSchema(
      surveys,
      [...new Set([...offered, ...whole, ...citable.slice(0, 1)])],
      teams,
      promptBytes < SMALL_PROMPT_BYTES,
    );
  };
  const standing = surveys.filter(({ path }) => current.some((paper) => fold(paper.path) === fold(path)));
  const agreements = record.agreements.map(
    ({ number, text }) => `${word('meeting_number')}${number}: ${oneLine(text)}`,
  );
  const materials = [
    ...background(commission),
    { label: `${word('meeting')}: ${record.path}`, text: meeting?.text ?? '' },
    { label: word('agreements'), text: agreements.join('\n'), weight: 8, entries: true },
    ...standing.map((document) => ({ label: document.path, text: annotated(document), weight: 6 })),
  ];
  const task = tools.templates.render('phases/documents-task', language, {
    asks: schemaFor(0).shape,
    revising: standing.length > 0,
    correction: note && targets[NOTES],
    usual: teams[0],
  });
  let faults: Problem[] = [];
  const check = (draft: Draft): string | undefined => {
    const result = checkDocuments(compose(commission, surveys, draft, sources), sources);
    faults = Array.isArray(result) ? result : [];
    return faults.map(({ message }) => message).join(' ') || undefined;
  };
  const answered = await firstToAnswer(
    tools.speakers,
    (speaker) =>
      askStructured({
        speaker,
        role: 'drafter',
        templates: tools.templates,
        language,
        timeoutSeconds: tools.settings.debate.timeout,
        materials,
        task,
        schema: schemaFor(speaker.promptBytes),
        check,
      }),
    () =>
      faults[0] && {
        ...faults[0],
        message: `The draft fails its check, also after a repair. ${faults.map(({ message }) => message).join(' ')}`,
      },
  );
  if (isProblem(answered)) return answered;
  const { value, speaker, shortened } = answered;
  const summary = [oneLine(value.summary, 400), ...(shortened ? [word('shortened')] : [])].join(' ');
  return { papers: compose(commission, surveys, value, sources), providers: [speaker.name], summary };
}
