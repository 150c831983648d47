import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { emptySandbox, sandbox } from '../support/fixtures.js';
import { COMMAND, type Sandbox, until } from '../support/sandbox.js';

const SKILLS = ['idea', 'multi-model-review', 'project-kickoff'];
const SCRIPT = (process.env.PATH ?? '')
  .split(delimiter)
  .map((folder) => join(folder, 'script'))
  .find(fs.existsSync);

describe('init --skills', () => {
  it('commits three skills whose commands and flags all exist', async () => {
    const box = emptySandbox();
    await box.kickoff('init', '--no-detect', '--skills');
    expect(box.git('status', '--porcelain')).toBe('');
    const used = new Map<string, string[]>();
    for (const name of SKILLS) {
      const text = box.git('show', `HEAD:.claude/skills/${name}/SKILL.md`);
      expect(box.git('show', `HEAD:.agents/skills/${name}/SKILL.md`)).toBe(text);
      expect(parse(text.split('---')[1] ?? '')).toEqual({ name, description: expect.stringContaining('Use it') });
      for (const [, command = '', rest = ''] of text.matchAll(/`kickoff (\w+)([^`]*)`/g))
        used.set(command, [...(used.get(command) ?? []), ...(rest.match(/--[\w-]+/g) ?? [])]);
    }
    expect(used.size).toBeGreaterThan(8);
    for (const [command, flags] of used) {
      const help = await box.kickoff(command, '--help');
      for (const word of [`kickoff ${command}`, ...flags]) expect(help).toContain(word);
    }
  });

  it("keeps the user's own skill, follows no link, and adds nothing the second time", async () => {
    const box = await sandbox();
    box.write('.agents/skills/idea/SKILL.md', 'mine');
    fs.mkdirSync(box.path('.claude'));
    fs.symlinkSync('../.agents/skills', box.path('.claude/skills'));
    const said = await box.kickoff('init', '--no-detect', '--skills');
    expect(said).toContain('Left .agents/skills/idea/SKILL.md alone');
    expect(said).toContain('Left .claude/skills alone');
    expect(box.read('.agents/skills/idea/SKILL.md')).toBe('mine');
    expect(box.git('show', '--name-only', '--format=').split('\n')).toEqual(
      SKILLS.slice(1).map((name) => `.agents/skills/${name}/SKILL.md`),
    );
    const head = box.head();
    expect(await box.kickoff('init', '--no-detect', '--skills')).toContain('Everything is in place');
    expect(box.head()).toBe(head);
  });

  it('writes skills that git ignores without committing them', async () => {
    const box = emptySandbox();
    box.write('.gitignore', '.claude/\n');
    await box.kickoff('init', '--no-detect', '--skills');
    expect(box.exists('.claude/skills/idea/SKILL.md')).toBe(true);
    expect(box.git('ls-files', '.claude')).toBe('');
  });
});

describe.skipIf(!SCRIPT || process.platform !== 'linux')('init in a terminal', () => {
  /** Types each reply once its question shows. Two keys are set, which nothing calls. */
  async function converse(box: Sandbox, flags: string, replies: [question: string, keys: string][]): Promise<number> {
    const env = { ...box.env, TERM: 'xterm', ANTHROPIC_API_KEY: 'unused', OPENAI_API_KEY: 'unused' };
    const line = `/bin/stty cols 100 rows 40; node "${COMMAND}" init ${flags}`;
    const child = spawn(SCRIPT as string, ['-qec', line, '/dev/null'], { cwd: box.root, env });
    onTestFinished(() => void child.kill());
    const ended = new Promise<number>((resolve) => child.on('close', resolve));
    let screen = '';
    child.stdout.on('data', (text) => (screen += text));
    for (const [question, keys] of replies) {
      await until(
        () =>
          stripVTControlCharacters(screen)
            .replace(/[^A-Za-z]/g, '')
            .includes(question),
        question,
        15_000,
      );
      child.stdin.write(keys);
    }
    return ended;
  }

  it('asks for providers, language and skills, and trusts what was chosen', async () => {
    const box = emptySandbox();
    const code = await converse(box, '', [
      ['providers', ' \r'],
      ['language', '\x1b[B\x1b[B\r'],
      ['skills', 'y'],
    ]);
    expect(code).toBe(0);
    const { providers, language } = parse(box.read('daemon.config.yaml'));
    expect([Object.keys(providers), language]).toEqual([['openai'], 'ko']);
    expect(box.exists('.claude/skills/idea/SKILL.md')).toBe(true);
    expect((await box.status()).problems).toEqual([]);
  });

  it('writes nothing when the user leaves, and asks nothing with --yes', async () => {
    const box = emptySandbox();
    expect(await converse(box, '', [['providers', '\x03']])).toBe(1);
    expect(fs.readdirSync(box.root)).toEqual(['.git']);
    expect(await converse(box, '--yes', [])).toBe(0);
    expect(Object.keys(parse(box.read('daemon.config.yaml')).providers)).toEqual(['anthropic', 'openai']);
    expect(box.exists('.claude')).toBe(false);
  });
});
