export const findingCalls = {};
