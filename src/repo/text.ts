import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { LIMITS } from '../core/limits.js';
import { type Problem, problem } from '../core/problem.js';

function hasTooManyBlocks(text: string): boolean {
  const marks = /^[#>]|\n\n(?=.)|\||>>|(?:[-*+>]|\d[.)])[ \t\n]|^={1,3}$|^(?:```|~~~)/gm;
  let count = 0;
  while (text.length > LIMITS.blocks && count <= LIMITS.blocks && marks.test(text)) count++;
  return count > LIMITS.blocks;
}

/** Bytes as the rest of the program wants them: by their byte order mark or as UTF-8, in NFC, with LF line ends. */
export function decode(bytes: Uint8Array, path: string): string | Problem {
  const text = legacyHookDecode(bytes, 'utf-8');
  if (text.includes('\0') || (text.includes('\ufffd') && !isUtf8(bytes))) {
    return problem(
      'invalid_encoding',
      path,
      'Its encoding is neither UTF-8 nor UTF-16 with a byte order mark.',
      'Save it as UTF-8.',
    );
  }
  const clean = text.replace(/\r\n?/g, '\n').normalize('NFC');
  if (!hasTooManyBlocks(clean)) return clean;
  const message = 'It has more than 500,000 paragraphs, list items and table cells, which is the limit.';
  return problem('too_large', path, message, 'Shorten it.');
}
