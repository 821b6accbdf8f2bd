export const scenarioCalls = {};
