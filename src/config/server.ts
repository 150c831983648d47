export const serverSettings = {};
