import { buffer } from 'node:stream/consumers';
import { printable } from '../../core/escape.js';
import { isProblem } from '../../core/problem.js';
import { type DebateRequest, holdDebate } from '../../engine/debates.js';
import { decode } from '../../repo/text.js';
import { narrate, print } from '../output.js';
import { inWorkspace } from '../session.js';

export const debate = inWorkspace<DebateRequest & { format: 'text' | 'json' }>(
  async (workspace, { args: [typed = ''], options: { format, ...request }, signal }) => {
    const question = typed === '-' ? decode(await buffer(process.stdin), 'standard input') : typed;
    if (isProblem(question)) return question;
    const result = await holdDebate(workspace, question, request, {
      signal,
      onActivity: narrate,
    });
    if (isProblem(result)) return result;
    print(format === 'json' ? JSON.stringify(result) : printable(result.merged).trimEnd());
    return result.receipt.gate_status === 'blocked' ? 1 : 0;
  },
);
