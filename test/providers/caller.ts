import { z } from 'zod';
import { openProviders } from '../../src/providers/panel.js';
import { providerSettings } from '../../src/providers/schema.js';

// A process of its own that asks the given prompts one after another, for tests to kill or to race.
const { root, stateDir, config, run, prompts } = JSON.parse(process.argv[2] as string);
const { speakers } = openProviders({ root, stateDir }).panel({
  settings: z.object(providerSettings).parse(config),
  run,
  try: 1,
  signal: new AbortController().signal,
  wanted: () => true,
  distrust: () => undefined,
  redact: async (text) => text,
});
for (const prompt of prompts)
  await speakers[0]?.ask({ role: 'debater_r1', system: 'Be brief.', prompt, timeoutSeconds: 60 });
