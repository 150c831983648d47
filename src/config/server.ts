import * as z from 'zod';

export const serverSettings = {
  server: z
    .strictObject({
      webhook: z
        .strictObject({
          port: z.int().min(0).max(65_535),
          host: z.string().min(1).default('127.0.0.1'),
          secretEnv: z
            .string()
            .regex(/^[A-Z_][A-Z0-9_]*$/i, 'expected the name of an environment variable')
            .default('KICKOFF_WEBHOOK_SECRET')
            .describe('The variable that holds the secret which the forge was given.'),
        })
        .optional()
        .describe('Where the daemon listens for a GitHub, GitLab or Gitea webhook. It only makes the daemon fetch.'),
    })
    .prefault({}),
};
