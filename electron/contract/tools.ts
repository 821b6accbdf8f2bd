import { z } from 'zod';
import type { SchemaVerdict } from '#core/analysis/schema/verdict.ts';
import type { JsonFault } from '#core/base/json/syntax-error.ts';
import type { ErrorMeaning } from '#core/protocol/error-codes.ts';
import type { Progress } from '#core/protocol/exchange.ts';
import { call, frame, tab } from './call.ts';
import type { JsonLocation } from './content.ts';

/** The window reads JSON digit for digit up to this length, which takes it about ten milliseconds. */
export const LONGEST_FORM_JSON = 256_000;

export interface ToolView {
  /** The input schema as sent, unless there is none or it is too long for a form. */
  schema?: string;
  /** Whether the user may, or must, have a call run as a task. */
  task?: 'optional' | 'required';
  /** Why hosts must drop the tool. */
  invalid?: string;
}

export interface ArgumentsVerdict extends SchemaVerdict {
  fault?: JsonFault;
  /** The `Mcp-Param-*` headers that would go with the call. */
  headers?: Record<string, string>;
}

export interface PastCall {
  frame: number;
  /** Epoch milliseconds. */
  time: number;
  outcome: string;
  /** The start of its arguments. */
  preview: string;
}

/** A content block of a tool result, a prompt or a sampling request. */
export interface BlockView extends JsonLocation {
  role?: string;
  type: string;
  uri?: string;
  /** Its name, media type and annotations, on one line. */
  detail: string;
  /** All of its text, when that is short. */
  text?: string;
}

export interface Blocks {
  /** The first of them. */
  shown: BlockView[];
  count: number;
}

export interface ResultView extends JsonLocation {
  isError: boolean;
  description?: string;
  /** Undefined when the result has no array of them. */
  blocks?: Blocks;
  hasStructured: boolean;
  /** Of `structuredContent` against the output schema, where the tool has one. */
  verdict?: SchemaVerdict;
}

export interface TaskView {
  id: string;
  status: string;
  message?: string;
  /** The frame that last gave its status. */
  frame: number;
  polls: number;
  progress?: Progress;
  /** It has not ended, and is still being followed. */
  running: boolean;
  cancelAsked: boolean;
}

export interface CallView {
  task?: TaskView;
  /** Why Sonde stopped following the task. */
  stopped?: string;
  result?: ResultView;
  /** The JSON-RPC error that a task ended with. */
  error?: JsonLocation & { code?: number; message?: string; meaning: ErrorMeaning };
}

export interface RoundsView {
  /** `asks` names what the reply asked for. */
  rounds: { request: number; response: number; asks: string[]; outcome: string }[];
  /** Why no further round was sent. */
  stopped?: string;
}

export interface QuestionView extends JsonLocation {
  id: number;
  kind: 'form' | 'url' | 'sampling';
  /** Accepting sends the refused request again. */
  precondition: boolean;
  /** What the server says; for sampling, its system prompt. */
  message?: string;
  url?: string;
  /** The requested schema as JSON, unless it is too long for a form. */
  schema?: string;
  /** Of sampling: the conversation so far, the settings, and the tools that the model may use. */
  blocks?: Blocks;
  settings?: string;
  tools?: string[];
}

const name = z.string();
const question = z.number().int();

export const toolCalls = {
  toolView: call({ tab, name }).returns<ToolView>(),
  /** `args` is JSON text. */
  checkArguments: call({ tab, name, args: z.string() }).returns<ArgumentsVerdict>(),

  /** Newest first. */
  pastCalls: call({ tab, method: z.string(), name }).returns<PastCall[]>(),
  /** Those of the request in that frame, as JSON text with its digits. */
  callArguments: call({ tab, frame }).returns<string>(),
  /** Of a call or prompt that got a result, with its first `blocks` content blocks. */
  callView: call({ tab, frame, blocks: z.number().int().positive() }).returns<CallView>(),
  /** The rounds up to the exchange of that frame. */
  rounds: call({ tab, frame }).returns<RoundsView>(),
  cancelTask: call({ tab, frame }).returns(),
  /** The oldest that awaits the user, and how many do. */
  question: call({ tab }).returns<{ first?: QuestionView; count: number }>(),
  checkAnswer: call({ tab, question, content: z.string() }).returns<SchemaVerdict>(),
  /** `answer` is JSON text with a `result` or an `error`. */
  answerQuestion: call({ tab, question, answer: z.string() }).returns(),
  /** Each is a path or a file: URI. The server is told, where the revision has a way. */
  setRoots: call({ tab, roots: z.array(z.string()) }).returns(),
};
