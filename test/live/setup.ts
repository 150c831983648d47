import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { TestProject } from 'vitest/node';
import { findProgram } from '../../src/providers/programs.js';
import { CACHE, install } from '../agents/install.js';
import { convert } from './gguf.js';

declare module 'vitest' {
  interface ProvidedContext {
    model: string;
    llamaServer: string;
  }
}

const CHECKPOINT = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const LIBRARY = '3.22.3';

async function obtainModel(): Promise<string> {
  const target = join(CACHE, 'models/smollm2-135m-instruct-q8_0.gguf');
  if (existsSync(target)) return target;
  const folder = join(CACHE, 'models/checkpoint');
  mkdirSync(folder, { recursive: true });
  for (const name of ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors']) {
    const { ok, status, body } = await fetch(`https://huggingface.co/${CHECKPOINT}/resolve/main/${name}`);
    if (!ok || !body) throw new Error(`${CHECKPOINT} gave HTTP ${status}. Set KICKOFF_LIVE_MODEL to a .gguf file.`);
    await writeFile(join(folder, name), body);
  }
  convert(folder, target);
  rmSync(folder, { recursive: true });
  return target;
}

function obtainServer(): string {
  const prefix = join(CACHE, 'llama.cpp');
  const found = findProgram('llama-server', { PATH: join(prefix, 'bin') }) ?? findProgram('llama-server', process.env);
  if (found) return found;
  if (!findProgram('micromamba', process.env)) {
    throw new Error('Install llama.cpp or micromamba, or set KICKOFF_LLAMA_SERVER to the path of llama-server.');
  }
  execFileSync('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', 'llama.cpp=*=cpu*'], {
    stdio: 'inherit',
  });
  return join(prefix, 'bin/llama-server');
}

export default async function setup({ provide }: TestProject): Promise<void> {
  // Of the library's binaries only this machine's: those for GPUs take a gigabyte.
  const binary = process.platform === 'linux' && `@node-llama-cpp/linux-${process.arch}`;
  const dependencies = { 'node-llama-cpp': LIBRARY, ...(binary && { [binary]: LIBRARY }) };
  install('live', { dependencies }, '--ignore-scripts', ...(binary ? ['--omit=optional'] : []));
  const { KICKOFF_LIVE_MODEL: model, KICKOFF_LLAMA_SERVER: server } = process.env;
  provide('model', model ? resolve(model) : await obtainModel());
  provide('llamaServer', server ?? obtainServer());
}
