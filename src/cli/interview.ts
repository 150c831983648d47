import * as prompts from '@clack/prompts';
import { oneLine } from '../core/escape.js';
import type { Language } from '../core/language.js';
import { SKILL_FOLDERS } from '../engine/skills.js';
import type { Detected } from '../providers/detect.js';

export interface Choices {
  readonly providers: readonly Detected[];
  readonly language: Language | 'auto';
  readonly skills: boolean;
}

/** Which of the choices are still open. */
export type Open = Readonly<Record<keyof Choices, boolean>>;

const AGENTS = ['claude', 'codex', 'gemini'];

/** The questions of `kickoff init`. Gives nothing if the user leaves. */
export async function interview(given: Choices, open: Open, signal: AbortSignal): Promise<Choices | undefined> {
  const terminal = { output: process.stderr, signal };
  const leave = (): undefined => void prompts.cancel('Nothing was written.', terminal);
  prompts.intro('Set up kickoffd in this repository', terminal);

  const providers = open.providers
    ? await prompts.multiselect({
        ...terminal,
        message: 'Which providers may it call? Calls use your plan or key; a debate needs two.',
        options: given.providers.map((value) => ({ value, label: value.name, hint: oneLine(value.found) })),
        initialValues: [...given.providers],
        required: false,
      })
    : given.providers;
  if (prompts.isCancel(providers)) return leave();

  const language = open.language
    ? await prompts.select<Choices['language']>({
        ...terminal,
        message: 'In which language should it write documents?',
        options: [
          { value: 'auto', label: 'That of each request' },
          { value: 'en', label: 'English' },
          { value: 'ko', label: '한국어' },
        ],
      })
    : given.language;
  if (prompts.isCancel(language)) return leave();

  const skills = open.skills
    ? await prompts.confirm({
        ...terminal,
        message: `Add skills for coding agents, in ${SKILL_FOLDERS.join(' and ')}?`,
        initialValue: given.providers.some(({ name }) => AGENTS.includes(name)),
      })
    : given.skills;
  if (prompts.isCancel(skills)) return leave();

  prompts.outro('Setting up', terminal);
  return { providers: given.providers.filter((one) => providers.includes(one)), language, skills };
}
