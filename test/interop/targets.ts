import type { Revision } from '#core/protocol/revisions.ts';
import { FRAMEWORKS, type Framework } from './frameworks.ts';
import type { Transport } from './launch.ts';

/** One framework, over one transport, in one era. */
export interface Target {
  name: string;
  framework: Framework;
  transport: Transport;
  revision: Revision;
  /** Set for the older of two eras. The newest is left for Sonde to detect. */
  pinned: Revision | undefined;
}

export const TARGETS: Target[] = FRAMEWORKS.flatMap((framework) =>
  framework.transports.flatMap((transport) =>
    transport.revisions.map((revision) => ({
      name: `${framework.id}.${transport.name}.${revision}`,
      framework,
      transport,
      revision,
      pinned: revision === transport.revisions.at(-1) ? undefined : revision,
    })),
  ),
);

export const targetsOf = (id: string): Target[] => TARGETS.filter(({ framework }) => framework.id === id);
