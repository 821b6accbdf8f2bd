export const traceCalls = {};
