import type { CommonSettings } from '../../core/settings.js';
import type { Workflow } from '../../core/workflow.js';

export const reviewWorkflow: Workflow<CommonSettings> = { name: 'review', keys: () => [], step: async () => ({}) };
