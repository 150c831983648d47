import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { commandSchema } from '../../core/settings.js';
import { defineKind, type Outcome, sharedSettings } from '../driver.js';
import { resolveCommand, runProcess } from '../process.js';
import { findProgram, makeScratch, removeScratch } from '../programs.js';
import { exited, missingProgram, tooLarge } from '../setbacks.js';

/** The user's own script: the prompt on standard input, the answer on standard output. */
export const command = defineKind(
  z.strictObject({ kind: z.literal('command'), command: commandSchema, ...sharedSettings }),
  (config, { name, root, env }) => {
    const resolved = resolveCommand(config.command, root);
    const remedy = `Install it, or correct providers.${name}.command.`;
    return {
      contextTokens: 128_000,
      concurrency: 8,
      command: config.command,
      async check() {
        if (findProgram(resolved[0] ?? '', env, root)) return undefined;
        return missingProgram(name, `"${config.command[0]}" is not an executable program.`, remedy).failure;
      },
      async call({ role, seat, system, prompt, schema }, signal): Promise<Outcome> {
        const scratch = schema && makeScratch();
        try {
          const schemaFile = scratch && join(scratch, 'schema.json');
          if (schemaFile) writeFileSync(schemaFile, JSON.stringify(schema));
          const result = await runProcess({
            command: resolved,
            cwd: root,
            env: { ...env, KICKOFF_PROVIDER: name, KICKOFF_ROLE: role, KICKOFF_SEAT: seat, KICKOFF_SCHEMA: schemaFile },
            input: [system, prompt].filter(Boolean).join('\n\n'),
            contained: true,
            signal,
          });
          if (!result.started) return missingProgram(name, result.stderr, remedy);
          if (result.overflowed) return tooLarge(name);
          return result.exitCode === 0 ? { text: result.stdout } : exited(name, result);
        } finally {
          if (scratch) removeScratch(scratch);
        }
      },
    };
  },
);
