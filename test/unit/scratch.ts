import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A new folder. global-setup.ts removes them all after the run. */
export const scratch = (prefix = 'sonde-') => realpathSync(mkdtempSync(join(tmpdir(), prefix)));
