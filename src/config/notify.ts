import { basename } from 'node:path';
import * as z from 'zod';
import type { Notice } from '../core/action.js';
import { commandSchema } from '../core/settings.js';

const EVENTS = [
  'phase_finished',
  'approval_needed',
  'question_waiting',
  'review_starting',
  'blocked',
  'budget_spent',
] as const satisfies readonly Notice['event'][];

export const PLACEHOLDERS = /\{(title|text|event|subject)\}/g;

const INTERPRETER = /^((ba|da|z|k|fi|a)?sh|python[\d.]*|node|perl|ruby|osascript|pwsh|powershell|cmd)(\.exe)?$/i;
const CODE_FOLLOWS = /^(-[a-z]{0,3}[cep]|--eval|--print|-command|\/c)$/i;

/** Whether a notice's text would be the program, or part of the code that a shell or an interpreter is given. */
function runsText(command: readonly string[]): boolean {
  const interpreter = command.findIndex((argument) => INTERPRETER.test(basename(argument)));
  const isCode = (index: number): boolean =>
    interpreter >= 0 && index > interpreter + 1 && CODE_FOLLOWS.test(command[index - 1] ?? '');
  return command.some((argument, index) => argument.search(PLACEHOLDERS) >= 0 && (index === 0 || isCode(index)));
}

const targetSchema = z
  .strictObject({
    webhookEnv: z
      .string()
      .regex(
        /^[A-Za-z_]\w*$/,
        'expected the name of the environment variable that holds the URL, as the URL is a secret',
      )
      .optional()
      .describe('The environment variable that holds the URL of a Slack-compatible webhook.'),
    command: commandSchema
      .refine(
        (command) => !runsText(command),
        'a placeholder would be run as code there; give it as an argument of its own, or read KICKOFF_TITLE and KICKOFF_TEXT',
      )
      .optional()
      .describe('Run without a shell; {title}, {text}, {event} and {subject} are filled in.'),
    events: z.array(z.enum(EVENTS)).min(1).optional().describe('Only these events; all of them otherwise.'),
  })
  .refine(
    ({ webhookEnv, command }) => (webhookEnv === undefined) !== (command === undefined),
    'expected either webhookEnv or command',
  );

export type Target = z.output<typeof targetSchema>;

export const notifySettings = {
  notify: z
    .array(targetSchema, { error: 'expected a list, such as [{ webhookEnv: SLACK_WEBHOOK_URL }]' })
    .default([])
    .describe('Where to tell people what needs them.'),
};
