import * as z from 'zod';

const refName = z.string().regex(/^[^-\s~^:?*[\\][^\s~^:?*[\\]*$/, 'expected a name, such as origin or main');

export const gitSettings = {
  git: z
    .strictObject({
      branch: refName.optional().describe('The branch to commit on; the one checked out at start otherwise.'),
      hooks: z.boolean().default(false).describe("Whether the repository's git hooks run for kickoffd's commits."),
      remote: refName.optional().describe('The remote to fetch from and push to. Without one, neither happens.'),
      pollSeconds: z.number().min(0.1).max(86_400).default(30).describe('Seconds between two fetches.'),
      timeoutSeconds: z
        .number()
        .min(0.5)
        .max(3600)
        .default(15)
        .describe('Seconds that a fetch or push may go without any progress.'),
      jobsPerHost: z.int().min(1).default(4).describe('How many jobs this host claims at a time.'),
      claimSeconds: z
        .number()
        .min(1)
        .max(86_400)
        .optional()
        .describe("Seconds until a silent host's job is taken over: four polls, and at least 20."),
    })
    .prefault({}),
};

export type GitSettings = z.output<typeof gitSettings.git>;
