import { Transform } from 'node:stream';
import { SseSplitter } from '#core/protocol/framing/sse-splitter.ts';
import type { SseEvent } from '#core/protocol/sse-event.ts';
import { parseSseEvent } from '#core/protocol/sse-event.ts';

const LONGEST_ENDPOINT_EVENT = 16 * 1024;

/**
 * HTTP+SSE opens with an event that says where to POST. If that is an absolute URL of the server, the host would go
 * round the tap or refuse it, so `relocate` changes it. Every other byte passes as it is.
 */
export function relocatingEndpoint(relocate: (address: string) => string): Transform {
  let decided = false;
  const events = new SseSplitter((bytes) => {
    const { event, data }: Partial<SseEvent> = decided ? {} : parseSseEvent(bytes);
    decided ||= data !== undefined;
    held = held.subarray(bytes.length);
    if (event !== 'endpoint' || !data) return void transform.push(bytes);
    const address = Buffer.from(data).toString('latin1').trim();
    const moved = bytes.toString('latin1').replace(address, relocate);
    transform.push(Buffer.from(moved, 'latin1'));
  });
  /** What the splitter has been given and has not emitted. */
  let held = Buffer.alloc(0);
  const transform: Transform = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      if (decided) return done(null, chunk);
      held = Buffer.concat([held, chunk]);
      events.push(chunk);
      decided ||= held.length > LONGEST_ENDPOINT_EVENT;
      done(null, decided ? held : undefined);
    },
    flush: (done) => done(null, decided ? undefined : held),
  });
  return transform;
}
