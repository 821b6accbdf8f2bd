// One chunk, loaded only for HTTP servers.
export { untilReachable } from './reachable.ts';
export { Sender } from './sender.ts';
export { SseWire } from './sse.ts';
export { StreamableWire } from './streamable.ts';
