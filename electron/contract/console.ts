import { compareCalls } from './compare.ts';
import { composeCalls } from './compose.ts';
import { copyCalls } from './copy-as.ts';
import { reloadCalls } from './reload.ts';

export const consoleCalls = { ...composeCalls, ...copyCalls, ...compareCalls, ...reloadCalls };
