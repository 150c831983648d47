import { type IdeaOptions, ideaRequest } from '../../engine/ideas.js';
import { followIdea } from '../clarification.js';
import { hasTerminal } from '../prompt.js';
import { inWorkspace } from '../session.js';

export const idea = inWorkspace<IdeaOptions>((workspace, { args: [text = ''], options, signal }) => {
  const terminal = hasTerminal() && !options.auto;
  return followIdea(workspace, ideaRequest(workspace, text, terminal ? { ...options, terminal } : options), signal);
});
