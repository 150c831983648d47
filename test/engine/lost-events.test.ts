import fs from 'node:fs';
import fc from 'fast-check';
import { afterEach, expect, it, vi } from 'vitest';
import { Engine } from '../../src/engine/engine.js';
import { Scope } from '../../src/engine/scope.js';
import { Workspace } from '../../src/engine/workspace.js';
import { wholeKickoff } from '../support/papers.js';
import { Sandbox } from '../support/sandbox.js';

const FILES = Object.entries({ ...wholeKickoff('one'), ...wholeKickoff('two') });

/** For each file, in some order: how often it is told of, whether that comes late, and whether a pass follows. */
const histories = fc.tuple(
  fc.shuffledSubarray(FILES, { minLength: FILES.length }),
  fc.array(fc.record({ told: fc.integer({ min: 0, max: 3 }), late: fc.boolean(), pass: fc.boolean() }), {
    minLength: FILES.length,
    maxLength: FILES.length,
  }),
);

afterEach(() => vi.unstubAllEnvs());

async function finalState(
  files: typeof FILES,
  steps: { told: number; late: boolean; pass: boolean }[],
): Promise<unknown> {
  const box = new Sandbox();
  for (const [name, value] of Object.entries({ ...box.env, TMPDIR: undefined, XDG_CONFIG_HOME: undefined }))
    vi.stubEnv(name, value);
  const engine = new Engine((await Workspace.open(box.root)) as Workspace, new Scope(), {
    stays: true,
    wake: () => undefined,
  });
  const settle = async (): Promise<void> => {
    while (engine.hasWork) await engine.pass();
  };
  const late: string[] = [];
  await settle();
  for (const [index, [path, text]] of files.entries()) {
    const step = steps[index] ?? { told: 1, late: false, pass: false };
    box.write(path, text);
    fs.utimesSync(box.path(path), 1000, 1000);
    for (let count = 0; count < step.told; count++) step.late ? late.unshift(path) : engine.touch(path);
    if (step.pass) await settle();
  }
  for (const path of late) engine.touch(path);
  engine.scan();
  await settle();
  const projects = [...engine.planner.decisions.values()].flatMap(({ report }) =>
    report && 'project' in report ? [report] : [],
  );
  const result = {
    projects: Object.fromEntries(
      projects.map(({ project, phase, state, attempt, problems, gate }) => [
        project,
        { phase, state, attempt, problems, documents: gate?.documents },
      ]),
    ),
    transitions: box
      .git('log', '--format=%(trailers:key=Kickoff-Transition,valueonly)')
      .split('\n')
      .filter(Boolean)
      .sort(),
    files: box.git('ls-files'),
    dirty: box.git('status', '--porcelain'),
  };
  vi.unstubAllEnvs();
  await box.dispose();
  return result;
}

it('ends in the same state whether notifications are repeated, reordered or lost', async () => {
  const expected = await finalState(FILES, []);
  expect(expected).toMatchObject({ dirty: '', projects: { one: { state: 'approval' }, two: { state: 'approval' } } });
  await fc.assert(
    fc.asyncProperty(histories, async ([files, steps]) => {
      expect(await finalState(files, steps)).toEqual(expected);
    }),
    { seed: 20270102, numRuns: 25, endOnFailure: true },
  );
});
