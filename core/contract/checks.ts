export const checkCalls = {};
