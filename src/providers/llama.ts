import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { oneLine } from '../core/escape.js';
import { MIB } from '../core/limits.js';
import type { Turn, Usage } from '../core/speaker.js';
import { importPeer } from './peer.js';

/** The part of node-llama-cpp that is used. It is an optional peer, so its own types may not be there. */
interface Library {
  getLlama(options: object): Promise<Engine>;
  resolveModelFile(model: string, options: object): Promise<string>;
  resolveChatWrapper(model: Weights, options: object): unknown;
  LlamaChatSession: new (
    options: object,
  ) => { promptWithMeta(prompt: string, options: object): Promise<{ responseText: string; stopReason: string }> };
}

interface Engine {
  maxThreads: number;
  readonly cpuMathCores: number;
  loadModel(options: object): Promise<Weights>;
  createGrammarForJsonSchema(schema: object): Promise<unknown>;
}

interface Weights {
  tokenize(text: string): unknown[];
  createContext(options: object): Promise<{
    getSequence(): { tokenMeter: { usedInputTokens: number; usedOutputTokens: number } };
    dispose(): Promise<void>;
  }>;
  dispose(): Promise<void>;
}

export interface Limits {
  readonly contextTokens: number;
  readonly maxTokens?: number;
}

export interface LoadedModel {
  /** Nothing if the prompt leaves no room for an answer. */
  answer(turn: Turn, limits: Limits, signal: AbortSignal): Promise<Answer | undefined>;
  dispose(): Promise<void>;
}

interface Answer {
  readonly text: string;
  readonly usage: Usage;
  readonly cut: boolean;
}

/** For the chat template's own tokens. */
const TEMPLATE_TOKENS = 96;
const BAR_WIDTH = 24;
let engine: Promise<Engine> | undefined;

export const INSTALL_LIBRARY =
  'Run "npm install node-llama-cpp" where kickoffd is installed, with -g if that is global.';

/** Looks beside kickoffd and on NODE_PATH, never in the watched repository: anyone who can push can put code there. */
export function findLibrary(): string | undefined {
  try {
    return createRequire(import.meta.url).resolve('node-llama-cpp');
  } catch {
    return undefined;
  }
}

/** One line that is redrawn on a terminal; elsewhere a line for every tenth. */
function progressBar(model: string): (status: { totalSize: number; downloadedSize: number }) => void {
  const { stderr } = process;
  let shown = -1;
  return ({ totalSize, downloadedSize }) => {
    const share = totalSize > 0 ? Math.min(1, downloadedSize / totalSize) : 0;
    const step = Math.floor(share * (stderr.isTTY ? 100 : 10));
    if (step === shown) return;
    shown = step;
    const bar = '#'.repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
    const line = `Downloading ${oneLine(model, 32)} [${bar}] ${Math.floor(share * 100)}% of ${Math.ceil(totalSize / MIB)} MiB`;
    stderr.write(stderr.isTTY ? `\r${line}${share === 1 ? '\n' : ''}` : `${line}\n`);
  };
}

/** Downloads the model if need be, resuming a broken-off download, and loads it. */
export async function loadModel(libraryPath: string, model: string, signal: AbortSignal): Promise<LoadedModel> {
  const library = await importPeer<Library>(libraryPath);
  const download = { cli: false, deleteTempFileOnCancel: false, onProgress: progressBar(model.replace(/^.*\//, '')) };
  const modelPath = await library.resolveModelFile(model, { ...download, signal });
  // Standard output is for results, and a daemon must not start compiling llama.cpp.
  engine ??= library.getLlama({ build: 'never', progressLogs: false, logger: () => {} });
  const llama = await engine;
  // The library's default is at least four, and threads without a core of their own make it many times slower.
  llama.maxThreads = Math.min(llama.cpuMathCores, availableParallelism());
  const weights = await llama.loadModel({ modelPath, loadSignal: signal });
  // A grammar allows no thinking before the JSON.
  const chatWrapper = library.resolveChatWrapper(weights, {
    customWrapperSettings: { qwen: { thoughts: 'discourage' } },
  });
  return {
    dispose: () => weights.dispose(),
    async answer({ system, prompt, schema }, { contextTokens, maxTokens = contextTokens }, stop) {
      // Past its context the library would silently drop the start of the prompt.
      const room = contextTokens - weights.tokenize(system + prompt).length - TEMPLATE_TOKENS;
      if (room <= 0) return undefined;
      const grammar = schema && (await llama.createGrammarForJsonSchema(schema));
      const context = await weights.createContext({ contextSize: contextTokens, createSignal: stop });
      try {
        const contextSequence = context.getSequence();
        const session = new library.LlamaChatSession({ contextSequence, chatWrapper, systemPrompt: system });
        const options = { grammar, maxTokens: Math.min(room, maxTokens), temperature: 0.7, minP: 0.05, signal: stop };
        const { responseText: text, stopReason } = await session.promptWithMeta(prompt, options);
        const { usedInputTokens: inputTokens, usedOutputTokens: outputTokens } = contextSequence.tokenMeter;
        return { text, usage: { inputTokens, outputTokens, usd: 0 }, cut: stopReason === 'maxTokens' };
      } finally {
        await context.dispose();
      }
    },
  };
}
