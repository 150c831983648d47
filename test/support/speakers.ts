import type { FailureClass, Reply, Speaker, Turn } from '../../src/core/speaker.js';

export interface Schema {
  type?: string;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
}

export interface Filling {
  text?(key: string): string;
  /** Chooses among this many enum values; the first unless given. */
  pick?(count: number, key: string): number;
  /** How many items a list gets, within its bounds; as few as allowed unless given. */
  items?: number;
}

/** An answer that is valid under a schema and knows nothing of its meaning. */
export function fill(schema: Schema, how: Filling = {}, key = ''): unknown {
  if (schema.enum) return schema.enum[how.pick?.(schema.enum.length, key) ?? 0];
  if (schema.properties) {
    return Object.fromEntries(Object.entries(schema.properties).map(([name, part]) => [name, fill(part, how, name)]));
  }
  if (schema.items) {
    const length = Math.min(schema.maxItems ?? 99, Math.max(schema.minItems ?? 0, how.items ?? 0));
    return Array.from({ length }, () => fill(schema.items as Schema, how, key));
  }
  if (schema.type !== 'string') return schema.type === 'boolean' ? false : (schema.minimum ?? 0);
  return (how.text?.(key) ?? 'text').padEnd(schema.minLength ?? 0).slice(0, schema.maxLength);
}

export function failure(kind: FailureClass, message: string = kind): Reply {
  return { ok: false, ms: 5, failure: { class: kind, code: kind, message, path: null, remedy: 'Check the provider.' } };
}

/** A reply, raw text, or the keys that differ from the filled schema. */
type Scripted = Reply | string | object | undefined;

export interface ScriptedSpeaker extends Speaker {
  readonly turns: Turn[];
  readonly prepared: Omit<Turn, 'prompt'>[];
}

/** A speaker in memory that records its turns. */
export function scripted(
  name: string,
  script: (turn: Turn) => Scripted | Promise<Scripted> = () => undefined,
  traits: Partial<Speaker> = {},
): ScriptedSpeaker {
  const turns: Turn[] = [];
  const prepared: Omit<Turn, 'prompt'>[] = [];
  return {
    name,
    kind: 'command',
    family: name,
    hasTools: false,
    promptBytes: 1_000_000,
    turns,
    prepared,
    prepare: (turn) => void prepared.push(turn),
    async ask(turn: Turn): Promise<Reply> {
      turns.push(turn);
      const answer = await script(turn);
      if (typeof answer === 'object' && 'ok' in answer) return answer as Reply;
      const text =
        typeof answer === 'string' ? answer : JSON.stringify({ ...(fill(turn.schema ?? {}) as object), ...answer });
      return { ok: true, text, ms: 10, usage: { inputTokens: 100, outputTokens: 20, usd: 0.01 } };
    },
    ...traits,
  };
}

/** What in a schema OpenAI's strict mode, Gemini or llama.cpp would refuse, or would let a small model ramble on. */
export function faultsOf(schema: Schema & { required?: string[]; additionalProperties?: unknown }): string[] {
  const parts = Object.entries(schema.properties ?? {});
  const faults = {
    keyword: Object.keys(schema).some((key) => /^(\$|anyOf|oneOf|allOf|const|default)/.test(key)),
    enum: schema.enum && (schema.enum.length === 0 || new Set(schema.enum).size < schema.enum.length),
    object:
      schema.type === 'object' && (schema.additionalProperties !== false || schema.required?.length !== parts.length),
    list: schema.type === 'array' && !schema.maxItems,
    string: schema.type === 'string' && !schema.enum && !(schema.maxLength && schema.maxLength < 2000),
  };
  return [
    ...Object.entries(faults).flatMap(([fault, found]) => (found ? [`${fault}: ${JSON.stringify(schema)}`] : [])),
    ...[...parts.map(([, part]) => part), ...(schema.items ? [schema.items] : [])].flatMap(faultsOf),
  ];
}
