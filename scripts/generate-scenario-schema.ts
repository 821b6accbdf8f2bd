import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scenarioJsonSchema } from '#core/jobs/scenario/format.ts';

// Run by `npm run schema`, which also formats the file.
writeFileSync(join(import.meta.dirname, '../scenario.schema.json'), JSON.stringify(scenarioJsonSchema(), null, 2));
