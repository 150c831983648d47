import type { CommonSettings } from '../../core/settings.js';
import type { Workflow } from '../../core/workflow.js';

export const ideaWorkflow: Workflow<CommonSettings> = { name: 'idea', keys: () => [], step: async () => ({}) };
