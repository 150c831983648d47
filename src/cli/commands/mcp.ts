import { Console } from 'node:console';
import { serve } from '../../mcp/server.js';
import type { Handler } from '../action.js';

/** Outside a repository it starts all the same, and each tool says so: clients rarely show why a server exited. */
export const mcp: Handler<object> = async ({ folder, signal }) => {
  // Standard output is the protocol's, whatever a library logs.
  globalThis.console = new Console(process.stderr);
  await serve(folder, signal);
  return 0;
};
