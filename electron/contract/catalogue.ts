import { z } from 'zod';
import type { Level } from '#core/analysis/rules/rule.ts';
import type { JsonPath } from '#core/base/json/value.ts';
import { LIST_NAMES, type ListName } from '#core/protocol/lists.ts';
import type { Watch } from '#core/protocol/watches.ts';
import { call } from './call.ts';
import { type Page, rowRange } from './page.ts';
import { tabId as tab } from './source.ts';

const list = z.enum(LIST_NAMES);

interface RowBase {
  list: ListName;
  depth: number;
  label: string;
}

export interface BranchRow extends RowBase {
  kind: 'group' | 'folder';
  id: string;
  open: boolean;
  count: number;
  /** Of a group: how far its pages have come. */
  status?: string;
}

export interface EntryRow extends RowBase {
  kind: 'entry';
  position: number;
  /** Its URI, template or name. A bad entry has none. */
  key?: string;
  detail?: string;
  change?: 'added' | 'changed' | 'removed';
  level?: Level;
  watch?: Watch['state'];
}

/** Explains a list that is empty, unfinished or not offered. */
export interface RemarkRow extends RowBase {
  kind: 'remark';
  failed: boolean;
  frame?: number;
  /** The label of the action that sends the list request. */
  action?: string;
}

export type CatalogueRow = BranchRow | EntryRow | RemarkRow;

export interface EntryView {
  /** As sent. */
  entry: unknown;
  frame: number;
  path: JsonPath;
  problems: { level: Level; message: string }[];
}

export const catalogueCalls = {
  /** `open` holds the groups and folders that the user opened or closed, by id. */
  catalogueRows: call(
    z.object({ tab, range: rowRange, search: z.string(), tree: z.boolean(), open: z.record(z.string(), z.boolean()) }),
  ).returns<Page<CatalogueRow>>(),
  /** By its key, or by its position when it has none or shares it. */
  catalogueEntry: call(
    z.object({ tab, list, key: z.string().optional(), position: z.number().int().optional() }),
  ).returns<EntryView | undefined>(),
};
