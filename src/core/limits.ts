export const MIB = 1024 * 1024;

export const LIMITS = {
  /** An event, state or configuration file. */
  controlBytes: MIB,
  /** A document or a model's answer. */
  documentBytes: 8 * MIB,
  /** The paragraphs, headings, list items and table cells of a document. Parsing one takes over a kilobyte. */
  blocks: 500_000,
  nesting: 64,
  rounds: 10,
  speakers: 16,
} as const;
