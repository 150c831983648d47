import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { emptySandbox, sandbox } from '../support/fixtures.js';
import { until } from '../support/sandbox.js';
import { connect, withSpeakers } from './client.js';

describe('the project tools', () => {
  it('take a kickoff to its approval and no further, even where a marker would approve', async () => {
    const box = await withSpeakers(['claude', 'codex'], { approval: { mode: 'file' }, review: { enabled: false } });
    const agent = await connect(box);
    const { tools } = await agent.client.listTools();
    expect(tools.map(({ name }) => name).join()).not.toMatch(/approv|reject|trust/);
    const { projects } = await agent.call('kickoff_start', { topic: 'Billing export', wait_seconds: 50 });
    expect(projects).toMatchObject([{ project: 'billing-export', phase: 3, state: 'approval' }]);
    expect(agent.progress.join('\n')).toContain('debater_r1');

    const project = 'billing-export';
    expect((await agent.fail('kickoff_finish_phase', { project, phase: 3 })).problem.code).toBe('not_for_agents');
    expect((await agent.fail('kickoff_finish_phase', { project, phase: 4 })).problem.code).toBe('not_dispatched');
    await box.kickoff('run', '--once');
    expect((await agent.call('kickoff_status', { name: project })).projects).toMatchObject([{ state: 'approval' }]);
    expect(fs.readdirSync(box.path('memory/events')).join()).not.toMatch(/phase[34]/);
  });

  it('finish a phase by hand, and say what is missing until it passes', async () => {
    const box = await sandbox();
    const agent = await connect(box);
    await agent.call('kickoff_start', { topic: '결제 내역', project: 'pay' });
    expect((await agent.fail('kickoff_start', { topic: 'Again', project: 'pay' })).problem.message).toContain('pay');
    const early = await agent.fail('kickoff_finish_phase', { project: 'pay', phase: 0 });
    expect(JSON.stringify(early.problem)).toContain('memory/research');
    box.write('memory/research/pay.md', '# 조사\n\n내용.\n');
    expect((await agent.call('kickoff_finish_phase', { project: 'pay', phase: 0 })).projects[0].phase).toBe(1);
    expect((await agent.fail('kickoff_status', { name: 'nothing' })).problem.code).toBe('unknown_project');
  });

  it('return before the work is done, which goes on', async () => {
    const box = await withSpeakers(['claude'], { kickoff: { phases: { meeting: 'manual' } } });
    const agent = await connect(box);
    await agent.call('kickoff_start', { topic: 'Billing export', wait_seconds: 0 });
    await until(async () => (await agent.call('kickoff_status')).projects[0]?.phase === 1);
    expect(box.git('ls-files', 'memory/research')).toContain('billing-export.md');
  });

  it("pass on an idea's question and its answer", async () => {
    const box = await withSpeakers(['claude', 'codex']);
    const agent = await connect(box);
    const [asking] = (await agent.call('kickoff_idea', { topic: 'Reminders' })).runs;
    expect(asking.question).toEqual(expect.any(String));
    let run = asking;
    while (run.question) [run] = (await agent.call('kickoff_answer', { run: run.run, answer: 'Only by mail.' })).runs;
    expect(box.git('show', `HEAD:${run.output}`)).toContain('Only by mail.');
    expect((await agent.fail('kickoff_idea', { topic: 'More', strategy: 'debat' })).problem.remedy).toContain('debate');
  });

  it('follow an automatic idea into its kickoff', async () => {
    const box = await withSpeakers(['claude', 'codex'], { kickoff: { phases: { meeting: 'manual' } } });
    const { runs, projects } = await (await connect(box)).call('kickoff_idea', { topic: 'Reminders', auto: true });
    expect([runs, projects]).toMatchObject([[{ state: 'done' }], [{ phase: 1, state: 'waiting' }]]);
  });
});

describe('the server', () => {
  it('starts outside a repository and says so in each result', async () => {
    const box = emptySandbox();
    fs.rmSync(box.path('.git'), { recursive: true });
    const agent = await connect(box);
    expect((await agent.fail('kickoff_status')).problem.message).toMatch(/repository/);
  });

  it('refuses a misspelt argument', async () => {
    const { client } = await connect(await sandbox());
    const result = await client.callTool({ name: 'deliberation_start', arguments: { topic: 'A or B', contxt: 'x' } });
    expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('contxt') }] });
  });

  it('ends when its input does, with nothing but the protocol on standard output', async () => {
    const box = await sandbox();
    expect(await box.launch(['mcp'], { input: 'not json\n' }).finished).toMatchObject({ code: 0, stdout: '' });
  });
});
