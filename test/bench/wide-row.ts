import { setTimeout as sleep } from 'node:timers/promises';
import type { Figures } from './measure.ts';
import type { openSonde } from './sonde.ts';

export interface WideRow {
  title: string;
  /** The usual size, and what it counts. */
  size: [amount: number, unit: string];
  /** What `reference` in the row's figures is the time of. */
  against?: string;
  /** The most times the reference that the larger size may take. */
  within?: number;
}

/** Rows that share a set-up, such as a window. A row's id is `wide-WORKLOAD-ROW`. */
export interface Workload<Name extends string = string> {
  id: string;
  rows: Record<Name, WideRow>;
  /** Each row gives `value`, and perhaps `reference` and `longestTask`. */
  measure(sizes: Record<Name, number>, seed: number): Promise<Record<Name, Figures>>;
}

export const workload = <Name extends string>(definition: Workload<Name>) => definition as unknown as Workload;

export type App = Awaited<ReturnType<typeof openSonde>>;

/** Lets what the app does after start-up finish, so that it is not timed as part of the first row. */
export const rest = () => sleep(1000);

export const timedIn =
  ({ ui }: App) =>
  async (act: () => Promise<number>) => ({ value: await act(), longestTask: await ui.settle() });

export const serverArgs = (options: Record<string, number>) =>
  Object.entries(options).map(([name, value]) => `--${name}=${value}`);
