import { expect, it } from 'vitest';
import { sandbox } from '../support/fixtures.js';
import { documents, meeting, research } from '../support/papers.js';

const FILES = {
  ...research('search'),
  ...meeting('search'),
  ...documents('search'),
  'memory/events/search.kickoff': '---\ntask: task-7.10\n---\nSearch the help centre\n',
  'memory/events/task-7.10-phase0.done': 'output: memory/research/search.md\nby: hand\n',
  'memory/events/task-7.10-phase1.done': '```json\n{ "output": "memory/meetings/2026-11-30-search.md" }\n```\n',
  'memory/events/task-7.10-phase2.done': 'All three are written.\n',
  'daemon.config.yaml': 'kickoff:\n  cycles: 3\n',
};

const FORMS: Record<string, (text: string) => string | Buffer> = {
  'as they are': (text) => text,
  'with a byte order mark and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'in UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'in big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'with blank lines around them': (text) => `\n\n${text}\n\n\n`,
  'with spaces at the ends of lines, and no last line break': (text) => text.replaceAll('\n', ' \n').trimEnd(),
  'pasted from a web page': (text) => text.replaceAll(' ', '\u00a0'),
  'pasted from a terminal': (text) => text.replace(/^(?:Search|- |1\. ).*/gm, '\x1b[32m$&\x1b[0m'),
};

it.each(Object.entries(FORMS))("a kickoff's files give the same request %s", async (_, save) => {
  const box = await sandbox();
  box.drop(Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path, save(text)])));
  await box.kickoff('run', '--once');
  const { projects, problems } = await box.status();
  expect([projects, problems]).toMatchObject([
    [{ task_id: 'task-7.10', topic: 'Search the help centre', state: 'approval', problems: [] }],
    [],
  ]);
  expect(box.read('memory/kickoff/search/approval-request.md')).toMatch(
    /search-team[\s\S]*checklist: 2\.|checklist: 2\.[\s\S]*search-team/,
  );
});
