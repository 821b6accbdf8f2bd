import { traceCalls } from './trace.ts';
import { consoleCalls } from './console.ts';
import { fileCalls } from './files.ts';
import { toolCalls } from './tools.ts';
import { authCalls } from './auth.ts';
import { checkCalls } from './checks.ts';
import { scenarioCalls } from './scenarios.ts';
import { findingCalls } from './findings.ts';
import { tabCalls } from './tabs.ts';
import { catalogueCalls } from './catalogue.ts';
import { requestCalls } from './requests.ts';
import { feedCalls } from './feeds.ts';
import { contentCalls } from './content.ts';
import { serverCalls } from './servers.ts';

/** Every call from the window to the engine. */
export const calls = {
  ...authCalls,
  ...catalogueCalls,
  ...checkCalls,
  ...consoleCalls,
  ...contentCalls,
  ...feedCalls,
  ...fileCalls,
  ...findingCalls,
  ...requestCalls,
  ...scenarioCalls,
  ...serverCalls,
  ...tabCalls,
  ...toolCalls,
  ...traceCalls,
};

export type Calls = typeof calls;
