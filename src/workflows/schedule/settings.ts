import { schedulesSchema } from '../../core/schedule.js';

export const scheduleSettings = {
  schedules: schedulesSchema.describe('Work that starts at set times, and phases that wait for theirs.'),
};
