export const notifySettings = {};
