import { z } from 'zod';
import type { Copied } from '#core/jobs/copy-as/source.ts';
import type { Header } from '#core/protocol/http-head.ts';
import { REVISIONS, type Revision } from '#core/protocol/revisions.ts';
import { call, frame, tab } from './call.ts';
import type { ExchangeView } from './requests.ts';

const draft = z.object({
  /** `message`: JSON, sent on one line. `raw`: any text, in which `\xNN` is a byte. */
  form: z.enum(['message', 'raw']),
  text: z.string(),
  /** One `Name: value` a line; `Name:` alone leaves the header out. */
  headers: z.string(),
  /** Replaces a message's id when the connection has used it. */
  freshId: z.boolean(),
  /** Whether raw text on stdio is followed by a line feed. */
  terminated: z.boolean(),
});
export type Draft = z.infer<typeof draft>;

export interface Preview {
  /** Only over HTTP, without credentials. */
  headers?: Header[];
  /** The start of the bytes, written as raw text is. */
  text: string;
  size: number;
  remarks: string[];
}

/** Something to start a draft from. */
export interface Starter {
  label: string;
  method: string;
  revision: Revision;
  /** The frame of the server's request, when this is an answer to it. */
  answers?: number;
}

export interface Guide {
  text: string;
  starters: Starter[];
}

export interface ConsoleState {
  /** Whose templates these are. */
  revision: Revision;
  templates: Starter[];
  /** The user's next step, in manual mode or when the server waits for an answer. */
  guide?: Guide;
}

/** What became of something that was sent. */
export interface SendStatus {
  /** Of a request. */
  exchange?: ExchangeView;
  /** The status line of the HTTP response. */
  status?: string;
  /** What the server said to something that is no request. */
  answer?: number;
  remark?: { text: string; tone: 'info' | 'warning' | 'error' };
  /** A request that shows whether the server still reads. */
  probe?: Starter;
}

const revision = z.enum(REVISIONS);
const format = z.enum(['json', 'sonde-posix', 'sonde-powershell', 'curl-posix', 'curl-powershell']);

export const consoleCalls = {
  /** Without `revision`, the one in use. */
  consoleState: call({ tab, revision: revision.optional() }).returns<ConsoleState>(),
  starterText: call({ tab, method: z.string(), revision, answers: frame.optional() }).returns<string>(),
  draftOfFrame: call({ tab, frame }).returns<Draft>(),
  previewDraft: call({ tab, draft }).returns<Preview>(),
  /** Of several lines, it tells of the last. */
  sendDraft: call({ tab, draft }).returns<{ frame: number; label: string }>(),
  outcomeOf: call({ tab, frame }).returns<SendStatus>(),
  /** Rejects with the reason when the frame cannot be copied in that format. */
  copyFrame: call({ tab, frame, format }).returns<Copied>(),
};
