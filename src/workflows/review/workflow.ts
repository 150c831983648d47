import { inboxOf } from '../../core/events.js';
import { isProblem } from '../../core/problem.js';
import { runIds, stepRun } from '../../core/run.js';
import type { Decision, Workflow } from '../../core/workflow.js';
import type { ReviewInput } from './job.js';
import { type ReviewSettings, type ReviewView, reviewOptions, reviewSpeakers } from './settings.js';
import { reviewSchema } from './state.js';

/** Keys are runs' IDs, the paths of requests, and this one for the documents that nobody asked about. */
const DOCUMENTS = 'documents';
const isRun = (key: string): boolean => key.startsWith('review-');

/** With reviews off, or too few speakers, no document is even listed. */
async function stepDocuments(view: ReviewView): Promise<Decision> {
  const options = reviewOptions(view.settings, view.variable);
  if (isProblem(options)) return { problems: [options] };
  const speakers = options.enabled && options.perDay > 0 ? reviewSpeakers(view.settings, options) : undefined;
  if (!speakers || isProblem(speakers)) return {};
  const survey = await view.survey();
  return survey ? (await import('./unasked.js')).watchDocuments(survey, options, speakers, view) : {};
}

export const reviewWorkflow: Workflow<ReviewSettings, ReviewInput> = {
  name: 'review',
  keys: (view) => [...runIds('review', view), ...view.events(inboxOf('review')).map(({ path }) => path), DOCUMENTS],
  names: (key) => (isRun(key) ? [key] : []),
  async step(key, view) {
    if (key === DOCUMENTS) return stepDocuments(view);
    if (!isRun(key)) return (await import('./intake.js')).takeIn(key, view);
    return stepRun(key, reviewSchema, view, async (run) => (await import('./advance.js')).advance(run, view));
  },
  perform: async (input, tools) => (await import('./job.js')).performReview(input, tools),
};
