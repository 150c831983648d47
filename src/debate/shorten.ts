/** Text that a prompt carries in a fence. It alone is shortened when the prompt is too long for a model. */
export interface Material {
  readonly label: string;
  readonly text: string;
  /** Its share of scarce room against the others'; 1 unless given. */
  readonly weight?: number;
  /** Each line is an entry of its own: every line is shortened, and none is dropped while there is room. */
  readonly entries?: boolean;
}

const LEAST_ENTRY_BYTES = 24;

/** Shares room by weight; what a small claimant does not need goes to the others. */
function shares(claimants: readonly { size: number; weight: number }[], room: number): number[] {
  const given: number[] = [];
  let left = Math.max(0, room);
  let weights = claimants.reduce((sum, { weight }) => sum + weight, 0);
  const smallestFirst = [...claimants.entries()].sort(([, a], [, b]) => a.size / a.weight - b.size / b.weight);
  for (const [index, { size, weight }] of smallestFirst) {
    const share = Math.min(size, Math.floor((left * weight) / weights));
    given[index] = share;
    left -= share;
    weights -= weight;
  }
  return given;
}

function head(text: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, bytes)));
  return text.slice(0, read);
}

function cut({ text, entries }: Material, bytes: number): string {
  const lines = entries ? text.split('\n') : [];
  if (!entries || lines.length * LEAST_ENTRY_BYTES > bytes) return head(text, bytes);
  const sizes = lines.map((line) => ({ size: Buffer.byteLength(line), weight: 1 }));
  const room = shares(sizes, bytes - lines.length * Buffer.byteLength('…\n'));
  return lines
    .map((line, index) => {
      const kept = head(line, room[index] ?? 0);
      return kept === line ? line : `${kept}…`;
    })
    .join('\n');
}

/** The first names that fit into so many bytes of an enum. */
export function firstWithin(names: readonly string[], bytes: number): string[] {
  let room = bytes;
  return names.filter((name) => {
    room -= Buffer.byteLength(name) + 3;
    return room >= 0;
  });
}

/** The texts, cut to `room` UTF-8 bytes together, each with the number of bytes that it lost. */
export function shorten(materials: readonly Material[], room: number): (Material & { omitted: number })[] {
  const sizes = materials.map(({ text, weight = 1 }) => ({ size: Buffer.byteLength(text), weight }));
  const given = shares(sizes, room);
  return materials.map((material, index) => {
    const [size, share] = [sizes[index]?.size ?? 0, given[index] ?? 0];
    const text = share < size ? cut(material, share) : material.text;
    return { ...material, text, omitted: size - Buffer.byteLength(text) };
  });
}
