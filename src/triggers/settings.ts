export const triggerSettings = {};
