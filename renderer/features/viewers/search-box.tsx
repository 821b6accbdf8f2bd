import type { ReactNode, Ref } from 'react';
import { formatCount } from '#core/base/display.ts';
import type { Found } from '#electron/contract/content.ts';
import type { Search } from './viewer.ts';

interface SearchBoxProps {
  ref: Ref<HTMLInputElement>;
  search: Search;
  found?: Found;
  onSearch: (search: Search) => void;
}

function tally({ hit }: Search, { count, more }: Found): string {
  if (count === 0) return 'No matches';
  return `${formatCount((((hit % count) + count) % count) + 1)} of ${formatCount(count)}${more ? '+' : ''}`;
}

export function SearchBox({ ref, search, found, onSearch }: SearchBoxProps): ReactNode {
  return (
    <div className="viewer-search">
      <input
        ref={ref}
        type="search"
        aria-label="Find in content"
        placeholder="Find"
        title="Enter: next match. Shift+Enter: previous match."
        maxLength={1000}
        spellCheck={false}
        value={search.query}
        onChange={(event) => onSearch({ query: event.target.value, hit: 0 })}
        onKeyDown={({ key, shiftKey }) =>
          key === 'Enter' && onSearch({ ...search, hit: search.hit + (shiftKey ? -1 : 1) })
        }
      />
      {search.query && found && <span role="status">{tally(search, found)}</span>}
    </div>
  );
}
