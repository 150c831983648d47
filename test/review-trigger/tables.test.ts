import { expect, test } from 'vitest';
import { outline } from '../../src/core/markdown.js';

const table = (columns: number, rows: number): string =>
  `${'|a'.repeat(columns)}|\n${'|-'.repeat(columns)}|\n${'|b|\n'.repeat(rows)}`;
const cellsOf = (text: string): string[] =>
  outline(text).flatMap(({ blocks }) => blocks.flatMap(({ cells }) => cells ?? []));

test('short rows are padded to the width of their table', () => {
  expect(cellsOf(table(3, 2))).toEqual(['b', '', '', 'b', '', '']);
});

test('a wide table with short rows makes no more cells than its text has characters', () => {
  const text = table(300, 400);
  expect(cellsOf(text).length).toBeLessThan(text.length);
});
