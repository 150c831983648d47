export const ideaSettings = {};
