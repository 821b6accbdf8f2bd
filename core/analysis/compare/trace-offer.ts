import { TraceFileError } from '#core/trace/format.ts';
import { openTraceFile } from '#core/trace/open-file.ts';
import { Offers, type ServerDescription } from './offers.ts';

/** What the server offered on a trace file's last connection. The caller closes `offer.trace`. */
export async function offerInFile(path: string): Promise<ServerDescription & { caveat?: string }> {
  const trace = openTraceFile(path);
  try {
    const offers = new Offers(trace);
    await trace.readOn();
    if (!offers.latest)
      throw new TraceFileError(`${path} holds no handshake and no list, so there is nothing to compare.`);
    return { ...offers.latest, caveat: trace.caveat };
  } catch (error) {
    trace.close();
    throw error;
  }
}
