import type { lintSource } from '@secretlint/core';

export interface Secret {
  /** Such as "github" or "privatekey". */
  readonly kind: string;
  readonly line: number;
  readonly range: readonly [number, number];
}

type Rules = Parameters<typeof lintSource>[0]['options']['config']['rules'];
let loading: Promise<{ lint: typeof lintSource; rules: Rules }> | undefined;

async function load(): Promise<{ lint: typeof lintSource; rules: Rules }> {
  const [core, preset, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // The profiler keeps every mark for ever and searches them all for each new one.
  secretLintProfiler.mark = (): void => {};
  // Without the filter rule: a "secretlint-disable" comment in a model's answer must not switch the scan off.
  const scanners = preset.rules.filter(({ meta }) => meta.type === 'scanner');
  const rules = scanners.map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } }));
  return { lint: core.lintSource, rules: rules as Rules };
}

export async function findSecrets(text: string): Promise<Secret[]> {
  loading ??= load();
  const { lint, rules } = await loading;
  const { messages } = await lint({
    source: { content: text, filePath: 'text.md', ext: '.md', contentType: 'text' },
    options: { config: { rules }, noPhysicFilePath: true },
  });
  return messages
    .map(({ ruleId, loc, range }) => ({ kind: ruleId.replace(/.*rule-/, ''), line: loc.start.line, range }))
    .sort((a, b) => a.range[0] - b.range[0]);
}

export async function redact(text: string): Promise<string> {
  let result = '';
  let position = 0;
  for (const { range } of await findSecrets(text)) {
    if (range[0] >= position) result += `${text.slice(position, range[0])}[REDACTED]`;
    position = Math.max(position, range[1]);
  }
  return result + text.slice(position);
}
