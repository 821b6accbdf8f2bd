import { sameJson } from '#core/base/json/value.ts';
import { keyOf, type ListName } from './catalogue.ts';

export interface ListChange {
  change: 'added' | 'removed' | 'changed';
  key: string;
  before?: unknown;
  after?: unknown;
}

export function listChanges(list: ListName, before: readonly unknown[], after: readonly unknown[]): ListChange[] {
  const byKey = (entries: readonly unknown[]): Map<string, unknown> =>
    new Map(entries.map((entry) => [keyOf(list, entry) ?? JSON.stringify(entry), entry]));
  const old = byKey(before);
  const changes: ListChange[] = [];
  for (const [key, entry] of byKey(after)) {
    if (!old.has(key)) changes.push({ change: 'added', key, after: entry });
    else if (!sameJson(old.get(key), entry))
      changes.push({ change: 'changed', key, before: old.get(key), after: entry });
    old.delete(key);
  }
  for (const [key, entry] of old) changes.push({ change: 'removed', key, before: entry });
  return changes;
}
