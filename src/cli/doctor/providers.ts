import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { distrust } from '../../config/load.js';
import { type Problem, problem } from '../../core/problem.js';
import { Interrupted, type Speaker } from '../../core/speaker.js';
import { describeSpend } from '../../core/spend.js';
import { jsonSchemaOf } from '../../debate/shape.js';
import { isManual } from '../../providers/attendance.js';
import { openProviders } from '../../providers/panel.js';
import { openDriver, type ProviderConfig } from '../../providers/schema.js';
import { redact } from '../../repo/secrets.js';
import { openTemplates } from '../../repo/templates.js';
import { type Check, type Finding, failed, passed, warned } from './finding.js';

/** A later try calls a provider that cools down, and an answer ends the cool-down. */
const PROBE_TRY = 2;

async function probeOf(speaker: Speaker, check: string, timeoutSeconds: number): Promise<Finding> {
  const prompt = openTemplates().render('probe', 'en');
  const schema = jsonSchemaOf(z.object({ status: z.enum(['ok']) }));
  try {
    const reply = await speaker.ask({ role: 'probe', system: '', prompt, schema, timeoutSeconds });
    if (!reply.ok) return failed(check, reply.failure);
    return passed(check, `It answered in ${(reply.ms / 1000).toFixed(1)} s.`);
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    return failed(check, error.reason ?? problem('interrupted', null, 'The probe was stopped.', 'Run it again.'));
  }
}

/** Only trusted providers are in the configuration, so no other is ever started. */
export const checkProviders: Check = async ({ repository: { root, stateDir }, setup }, { probe, signal }) => {
  const { config } = setup;
  const listed = Object.entries(config.providers);
  if (listed.length === 0) return [passed('providers', 'No trusted provider is listed, so every phase is manual.')];
  const providers = openProviders({ root, stateDir });
  const changed = (command: readonly string[]): Problem | undefined => distrust(command, root, setup.trusted);
  const run = { run: `probe-${randomUUID()}`, try: PROBE_TRY, signal, wanted: () => true };
  const panel = providers.panel({ ...run, settings: config, distrust: changed, redact });

  async function examine([name, settings]: [string, ProviderConfig], index: number): Promise<Finding> {
    const check = `provider ${name}`;
    if (isManual(settings)) return passed(check, 'Answered by hand, in a deliberation of "kickoff mcp".');
    const driver = openDriver(settings, { name, root, env: process.env, redact });
    const fault = (driver.command && changed(driver.command)) ?? (await driver.check?.());
    if (fault) return failed(check, fault);
    if (probe) return probeOf(panel.speakers[index] as Speaker, check, config.debate.timeout);
    const cooling = providers.health().find(({ provider }) => provider === name);
    if (!cooling) return passed(check, `Set up as ${settings.kind}, but not called; --probe calls it.`);
    const message = `${cooling.why.message} It cools down until ${new Date(cooling.until).toISOString()}.`;
    return warned(check, { ...cooling.why, message, remedy: 'Wait, or try it now with "kickoff doctor --probe".' });
  }

  const findings = await Promise.all(listed.map(examine)).finally(() => panel.close());
  const spend = providers.spending();
  const { callsPerDay, usdPerDay } = config.budget;
  const message = `Today: ${describeSpend(spend)}. The limits are ${callsPerDay} calls and $${usdPerDay}.`;
  const isSpent = spend.calls >= callsPerDay || (spend.usd !== null && spend.usd > 0 && spend.usd >= usdPerDay);
  const remedy = 'Raise the budget and run "kickoff trust", or wait until 00:00 UTC.';
  return [
    ...findings,
    isSpent ? warned('budget', problem('budget_day', null, message, remedy)) : passed('budget', message),
  ];
};
