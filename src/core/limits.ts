export const MIB = 1024 * 1024;

export const LIMITS = {
  /** An event, state or configuration file. */
  controlBytes: MIB,
  /** A document or a model's answer. */
  documentBytes: 8 * MIB,
  nesting: 64,
  rounds: 10,
  speakers: 16,
} as const;
