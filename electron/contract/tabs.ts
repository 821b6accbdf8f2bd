import { z } from 'zod';
import { serverConfig } from '#core/config/config-schema.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import type { TransportKind } from '#core/protocol/events.ts';
import type { Run, RunState } from '#core/protocol/run.ts';
import { call, tab } from './call.ts';
import type { JsonLocation } from './content.ts';

export interface TabSummary {
  id: number;
  name: string;
  state: RunState;
  transport: TransportKind;
  /** False for an opened or tapped trace, where nothing can be sent. */
  live: boolean;
  /** Epoch milliseconds of the trace's time 0. */
  startedAt: number;
  /** Something to know about the trace itself, such as that it was cut short. */
  notice?: string;
  noticeTone: 'info' | 'warning';
}

export interface Handshake
  extends Pick<Run, 'state' | 'reason' | 'manual' | 'tap' | 'steps' | 'failure' | 'process' | 'stoppedBy'>,
    Pick<Run, 'asked' | 'agreed' | 'revision' | 'sessionId' | 'getStream' | 'logLevel'> {
  transport: TransportKind;
  /** The command line or address, without credentials. */
  target: string;
  serverName?: string;
  serverVersion?: string;
  instructions?: string;
  /** Each declared capability, with its flags that are on. */
  capabilities: { name: string; flags: string[] }[];
  /** The result of `initialize` or `server/discover`. */
  serverReply?: JsonLocation;
  /** A likely reason why a step is still waiting. */
  hint?: string;
  /** The trace's current time in milliseconds while a step is waiting, else 0. */
  now: number;
}

export const tabCalls = {
  /** `startError` says why the command line's target could not be opened. */
  tabs: call({}).returns<{ tabs: TabSummary[]; startError?: string }>(),
  openServer: call({ config: serverConfig }).returns<number>(),
  closeTab: call({ tab }).returns(),
  handshake: call({ tab }).returns<Handshake>(),
  tabConfig: call({ tab }).returns<ServerConfig>(),
  /** `config` replaces the tab's settings. */
  restart: call({ tab, config: serverConfig.optional() }).returns(),
  stop: call({ tab }).returns(),
  setGetStream: call({ tab, state: z.enum(['closed', 'open', 'resumed']) }).returns(),
  /** Hides the frames so far from the panes, or shows them again. The file keeps them. */
  setCleared: call({ tab, cleared: z.boolean() }).returns(),
};
