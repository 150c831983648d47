import * as z from 'zod';

/**
 * Building blocks of answers. The bound in the JSON Schema makes a grammar-constrained model stop; validation is
 * looser, because a good answer that runs a little long is not worth paying for twice.
 */
const SLACK = 5;

/** llama.cpp refuses a grammar that repeats anything 2,000 times: keep `most` below that. */
export function prose(most: number, least = 1): z.ZodString {
  const text = z.string().max(most * SLACK);
  return (least > 0 ? text.min(least) : text).meta({ maxLength: most });
}

export function listOf<Item extends z.ZodType>(item: Item, least: number, most: number): z.ZodArray<Item> {
  const list = z.array(item).max(most * SLACK);
  return (least > 0 ? list.min(least) : list).meta({ maxItems: most });
}

/** One answer for each key, so that none can be skipped or given twice. */
export function oneFor<Value>(keys: readonly string[], value: z.ZodType<Value>): z.ZodType<Record<string, Value>> {
  return z.object(Object.fromEntries(keys.map((key) => [key, value])));
}

/** A key that is in the schema only when there is something to ask: vendors refuse an empty enum or object. */
export function keyIf<Key extends string, Value extends z.ZodType>(
  wanted: unknown,
  key: Key,
  value: () => Value,
): Record<Key, z.ZodOptional<Value>> {
  return (wanted ? { [key]: value() } : {}) as unknown as Record<Key, z.ZodOptional<Value>>;
}

export function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { reused: 'inline' });
  return rest;
}

interface Node {
  readonly type?: string;
  readonly enum?: readonly unknown[];
  readonly items?: Node;
  readonly maxItems?: number;
  readonly properties?: Readonly<Record<string, Node>>;
}

/** A schema in a fraction of its bytes, for the prompt: many providers enforce a schema without showing it. */
export function sketch({ type, enum: values, items, maxItems, properties }: Node): string {
  if (values) return values.map((value) => JSON.stringify(value)).join('|');
  if (items) return `[${sketch(items)}${maxItems ? `, …at most ${maxItems}` : ''}]`;
  if (!properties) return type ?? 'any';
  const fields = Object.entries(properties).map(([key, value]) => [`"${key}"`, sketch(value)]);
  const alike = fields.length > 3 && fields.every(([, value]) => value === fields[0]?.[1] && value?.includes('|'));
  return `{${fields.map(([key, value], index) => `${key}: ${alike && index > 0 ? '…' : value}`).join(', ')}}`;
}
