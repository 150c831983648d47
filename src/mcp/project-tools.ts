import * as z from 'zod';
import { isProblem, type Problem, problem } from '../core/problem.js';
import { problemSchema } from '../core/problem-schema.js';
import { ideaRequest, savedIdea } from '../engine/ideas.js';
import { findReport, nameOf } from '../engine/reports.js';
import { answerRequest, findProject, kickoffRequest, markerRequest } from '../engine/requests.js';
import { readStatus, type Status } from '../engine/status.js';
import { type Submission, submit } from '../engine/submit.js';
import { Workspace } from '../engine/workspace.js';
import { type Call, defineTool, type Result, type Tool, waitSeconds } from './tool.js';

const standing = {
  topic: z.string(),
  state: z.string().describe('running, waiting, approval, blocked, paused, cancelled, dispatched or done.'),
  waiting_for: z.string(),
  next: z.string().nullable().describe("The next command. Approving and trusting are a person's alone."),
  problems: z.array(problemSchema.loose()),
};

const output = z.object({
  names: z.array(z.string()).describe('What the call was about, for kickoff_status.'),
  daemon: z.looseObject({ running: z.boolean(), paused: z.string().nullable() }),
  projects: z.array(z.looseObject({ project: z.string(), phase: z.int(), outputs: z.array(z.string()), ...standing })),
  runs: z.array(z.looseObject({ run: z.string(), kind: z.string(), output: z.string().nullable(), ...standing })),
  problems: z.array(problemSchema.loose()),
});

function narrowed(status: Status, names: readonly string[]): Status {
  const isNamed = (report: Parameters<typeof nameOf>[0]): boolean => names.includes(nameOf(report));
  return { ...status, projects: status.projects.filter(isNamed), runs: status.runs.filter(isNamed) };
}

/** Why a submission came to nothing: it was refused, its commit failed, or what it is about is blocked. */
function failureOf({ daemon, projects, runs, problems }: Status, { files }: Submission): Problem | undefined {
  const refused = problems.find(
    ({ code, path }) => code !== 'ignored_file' && files.some((file) => file.path === path),
  );
  const uncommitted = ['commit_failed', 'hook_refused'].includes(daemon.waiting?.code ?? '') ? daemon.waiting : null;
  return refused ?? uncommitted ?? [...projects, ...runs].find(({ state }) => state === 'blocked')?.problems[0];
}

async function carryOut(
  submission: Submission | Problem,
  call: Call,
): Promise<Result<Status & Pick<Submission, 'names'>> | Problem> {
  if (isProblem(submission)) return submission;
  const { workspace, errands, onActivity, patience } = call;
  const { names } = submission;
  const status = await errands.attend(submit(workspace, submission, { onActivity, signal: errands.closing }), patience);
  // A workspace serves one call at a time, and the work may still be using this one.
  const beside = status ? workspace : await Workspace.open(workspace.repository.root);
  const now = status ?? (isProblem(beside) ? beside : await readStatus(beside));
  if (isProblem(now)) return now;
  const data = narrowed(now, names);
  return { data: { ...data, names }, problem: failureOf(data, submission) };
}

const WAITS =
  'Returns when it is finished or waits for a person; if its state is still "running", poll kickoff_status.';

/** An idea that is planned at once goes on as a project, which is followed too. */
async function followIdea(submission: Submission | Problem, call: Call): ReturnType<typeof carryOut> {
  const result = await carryOut(submission, call);
  const run = isProblem(result) ? undefined : result.data.runs.find(({ state }) => state === 'done')?.run;
  const project = run && !call.patience.aborted && (await savedIdea(call.workspace, run))?.project;
  return project ? carryOut({ files: [], names: [run, project] }, call) : result;
}

const start = defineTool({
  name: 'kickoff_start',
  description: `Start a project kickoff: research, a meeting and three documents, up to a person's approval. ${WAITS}`,
  effect: 'spends',
  input: z.strictObject({
    topic: z.string(),
    project: z.string().optional().describe("The project's name; made from the topic otherwise."),
    task: z.string().optional().describe('The task ID that markers are named by.'),
    wait_seconds: waitSeconds,
  }),
  output,
  run: async ({ topic, project, task }, call) =>
    carryOut(kickoffRequest(await readStatus(call.workspace), topic, { project, task }), call),
});

const idea = defineTool({
  name: 'kickoff_idea',
  description: `Brainstorm an idea with several models into a BS file. It may ask the user a question first. ${WAITS}`,
  effect: 'spends',
  input: z.strictObject({
    topic: z.string().describe("The idea, in the user's words."),
    strategy: z.string().optional(),
    providers: z.array(z.string()).optional(),
    auto: z.boolean().optional().describe('Ask nothing, and start a kickoff from the result.'),
    deep_clarify: z.boolean().optional().describe('Ask up to three questions.'),
    wait_seconds: waitSeconds,
  }),
  output,
  run: ({ topic, strategy, providers, auto, deep_clarify: deepClarify }, call) =>
    followIdea(ideaRequest(call.workspace, topic, { strategy, providers, auto, deepClarify }), call),
});

const answer = defineTool({
  name: 'kickoff_answer',
  description: `Pass on the user's answer to the question that an idea asks. ${WAITS}`,
  effect: 'spends',
  input: z.strictObject({ run: z.string(), answer: z.string(), wait_seconds: waitSeconds }),
  output,
  run: async ({ run, answer: text }, call) =>
    carryOut(answerRequest(await readStatus(call.workspace), run, text), call),
});

/** Under `approval.mode: file` the marker of phase 3 is an approval, so no tool ever writes one. */
const APPROVAL_PHASE = 3;

const finish = defineTool({
  name: 'kickoff_finish_phase',
  description: `Say that a phase's output is written, as the project's brief.md asks; it is then checked. ${WAITS}`,
  effect: 'spends',
  input: z.strictObject({
    project: z.string(),
    phase: z.int().min(0).max(4).describe("0 research, 1 meeting, 2 documents, 4 implementation. 3 is a person's."),
    output: z.string().optional().describe("The output's path, if it is not in the usual place."),
    wait_seconds: waitSeconds,
  }),
  output,
  async run({ project, phase, output: path }, call) {
    if (phase === APPROVAL_PHASE) {
      const remedy = 'Ask the user to read the approval request and run "kickoff approve".';
      return problem('not_for_agents', null, 'Phase 3 is the approval, which only a person gives.', remedy);
    }
    const before = await readStatus(call.workspace);
    const report = findProject(before, project);
    if (!isProblem(report) && phase > APPROVAL_PHASE && report.phase <= APPROVAL_PHASE) {
      const message = `${report.project} is not approved and dispatched yet, so there is no implementation to finish.`;
      return problem('not_dispatched', null, message, 'See kickoff_status.');
    }
    const result = await carryOut(markerRequest(before, project, phase, path), call);
    if (isProblem(result)) return result;
    const unfinished = result.data.projects.find((one) => one.phase === phase && one.state === 'waiting');
    return { ...result, problem: result.problem ?? unfinished?.problems[0] };
  },
});

const status = defineTool({
  name: 'kickoff_status',
  description: 'Where each project, idea and review stands, what it waits for and what comes next.',
  effect: 'reads',
  input: z.strictObject({ name: z.string().optional().describe('One project or run; all of them otherwise.') }),
  output,
  async run({ name }, { workspace }) {
    const all = await readStatus(workspace);
    const report = name === undefined ? undefined : findReport(all, name);
    return isProblem(report) ? report : { data: report ? narrowed(all, [nameOf(report)]) : all };
  },
});

export const PROJECT_TOOLS: readonly Tool[] = [start, idea, answer, finish, status];
