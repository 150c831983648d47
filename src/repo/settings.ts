import { z } from 'zod';

export const gitSettings = {
  git: z
    .strictObject({
      branch: z.string().min(1).optional().describe('The branch to commit on; the one checked out at start otherwise.'),
      hooks: z.boolean().default(false).describe("Whether the repository's git hooks run for kickoffd's commits."),
    })
    .prefault({}),
};
