import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../../core/problem.js';
import { defineKind, type Setback, sharedSettings } from '../driver.js';
import { familyOf } from '../family.js';
import { findLibrary, INSTALL_LIBRARY, type LoadedModel, loadModel } from '../llama.js';
import { cutShort, missingProgram, setback } from '../setbacks.js';

/** Apache-2.0, published as GGUF by its makers, at home in English and Korean, and about 2.5 GB: it fits a laptop. */
export const DEFAULT_LOCAL_MODEL = 'hf:Qwen/Qwen3-4B-GGUF:Q4_K_M';

const CONTEXT_TOKENS = 8192;

interface Shared {
  readonly loading: Promise<LoadedModel>;
  readonly stop: AbortController;
  users: number;
}

/** Providers and runs share a model's weights, and the last one frees them: an idle daemon holds none. */
const models = new Map<string, Shared>();

function borrow(library: string, model: string): Shared {
  const stop = new AbortController();
  const shared = models.get(model) ?? { loading: loadModel(library, model, stop.signal), stop, users: 0 };
  models.set(model, shared);
  shared.users++;
  return shared;
}

/** A GGUF model inside this process. */
export const local = defineKind(
  z.strictObject({
    kind: z.literal('local'),
    model: z.string().min(1).default(DEFAULT_LOCAL_MODEL).describe('hf:OWNER/REPO:QUANT, a URL, or a .gguf path.'),
    maxTokens: z.int().min(1).optional().describe('The longest answer, in tokens.'),
    ...sharedSettings,
  }),
  (config, { name, root }) => {
    const isRemote = /^(?:hf[:.]|huggingface[:.]|https?:)/.test(config.model);
    const model = isRemote ? config.model : resolve(root, config.model.replace(/^~(?=\/)/, homedir));
    const limits = { contextTokens: config.contextTokens ?? CONTEXT_TOKENS, maxTokens: config.maxTokens };
    const remedy = `Set providers.${name}.model to a .gguf file, or to hf:OWNER/REPO:QUANT and check the network.`;
    let shared: Shared | undefined;

    function obstacle(): Setback | undefined {
      if (!findLibrary()) return missingProgram(name, 'node-llama-cpp is not installed.', INSTALL_LIBRARY);
      return isRemote || existsSync(model) ? undefined : missingProgram(name, `${config.model} is not there.`, remedy);
    }

    return {
      family: familyOf(config.model),
      model: isRemote ? config.model : config.model.replace(/^.*[\\/]/, ''),
      contextTokens: CONTEXT_TOKENS,
      concurrency: 1,
      free: true,
      check: async () => obstacle()?.failure,
      async ready(signal) {
        const found = obstacle();
        if (found) return found;
        shared ??= borrow(findLibrary() as string, model);
        return Promise.race([shared.loading, once(signal, 'abort')]).then(
          () => undefined,
          (error) => missingProgram(name, `${config.model} could not be loaded: ${messageOf(error)}`, remedy),
        );
      },
      async call(turn, signal) {
        const answer = await (await (shared as Shared).loading).answer(turn, limits, signal);
        if (!answer) {
          const message = `The prompt does not fit the ${limits.contextTokens} tokens of ${name}.`;
          return setback('execution_error', 'prompt_too_long', message, `Raise providers.${name}.contextTokens.`);
        }
        return answer.cut && !turn.schema ? { ...cutShort(name), usage: answer.usage } : answer;
      },
      async close() {
        const mine = shared;
        shared = undefined;
        if (!mine || --mine.users > 0) return;
        models.delete(model);
        mine.stop.abort();
        await (await mine.loading.catch(() => undefined))?.dispose();
      },
    };
  },
);
