import { openTraceFile, type ReadTrace } from '#core/trace/open-file.ts';
import { Session, type SessionOptions } from './session.ts';

/** Opens a session on a trace file, and reads it to its end. */
export async function readTrace(path: string, options?: SessionOptions): Promise<Session<ReadTrace>> {
  const session = new Session(openTraceFile(path), options);
  await session.trace.readOn().catch((error: unknown) => session.close().then(() => Promise.reject(error)));
  return session;
}
