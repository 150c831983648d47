/**
 * Gives back to the system what a pass over many keys has used. An idle process never does so by itself, and this is
 * the one collection of Node's that also shrinks the heap. It takes about 0.1 s at 10,000 projects.
 */
export async function releaseMemory(): Promise<void> {
  if (!process.features.inspector) return;
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  // Disconnecting from within the answer's own callback would deadlock.
  setImmediate(() => session.disconnect());
}
