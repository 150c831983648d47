import type { CommonSettings } from '../../core/settings.js';
import type { Workflow } from '../../core/workflow.js';

export const scheduleWorkflow: Workflow<CommonSettings> = { name: 'schedule', keys: () => [], step: async () => ({}) };
