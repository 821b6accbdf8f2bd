export const fileCalls = {};
