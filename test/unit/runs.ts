/** Settings for a seeded property. FUZZ=100 runs a hundred times as many cases, from a new seed. */
export const runs = (count: number) =>
  process.env.FUZZ ? { numRuns: count * Number(process.env.FUZZ) } : { numRuns: count, seed: 20_260_728 };
