export const toolCalls = {};
