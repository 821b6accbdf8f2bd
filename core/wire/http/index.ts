// One chunk, loaded only for HTTP servers.
export { untilReachable } from './reachable.ts';
export { Sender } from './sender.ts';
export { SseWire } from './sse-wire.ts';
export { StreamableWire } from './streamable-wire.ts';
