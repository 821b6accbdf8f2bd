import { type ComponentProps, type CSSProperties, type KeyboardEvent, type ReactElement, useId, useState } from 'react';

export interface Suggestion {
  /** The whole text of the field once it is taken. */
  value: string;
  label?: string;
  hint?: string;
}

export interface SuggestInputProps extends Omit<ComponentProps<'input'>, 'value' | 'onChange' | 'style'> {
  value: string;
  onChange(value: string): void;
  suggestions: readonly Suggestion[];
}

/** A text field with suggestions below it. Enter accepts the highlighted one, if any. */
export function SuggestInput(props: SuggestInputProps): ReactElement {
  const { value, onChange, suggestions, onFocus, onBlur, onKeyDown, ...rest } = props;
  const id = useId();
  const anchorName = `--${id.replace(/\W/g, '')}`;
  const [wanted, setWanted] = useState(false);
  const [highlighted, setHighlighted] = useState(-1);
  const open = wanted && suggestions.some((suggestion) => suggestion.value !== value);
  const take = (suggestion: Suggestion): void => {
    onChange(suggestion.value);
    setWanted(false);
    setHighlighted(-1);
  };
  const handleKey = (event: KeyboardEvent<HTMLInputElement>): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const chosen = open ? suggestions[highlighted] : undefined;
    if (step && suggestions.length > 0) {
      setWanted(true);
      setHighlighted((Math.max(highlighted, step < 0 ? 0 : -1) + step + suggestions.length) % suggestions.length);
    } else if (chosen && (event.key === 'Enter' || event.key === 'Tab')) take(chosen);
    else if (open && event.key === 'Escape') setWanted(false);
    else {
      if (event.key === 'Enter') setWanted(false);
      onKeyDown?.(event);
      return;
    }
    event.preventDefault();
  };
  return (
    <>
      <input
        {...rest}
        role="combobox"
        aria-expanded={open}
        aria-controls={open ? id : undefined}
        aria-autocomplete="list"
        aria-activedescendant={open && suggestions[highlighted] ? `${id}-${highlighted}` : undefined}
        spellCheck={false}
        style={{ anchorName } as CSSProperties}
        value={value}
        onChange={(event) => {
          onChange(event.target.value);
          setWanted(true);
          setHighlighted(-1);
        }}
        onFocus={(event) => {
          setWanted(true);
          onFocus?.(event);
        }}
        onBlur={(event) => {
          setWanted(false);
          onBlur?.(event);
        }}
        onKeyDown={handleKey}
      />
      {open && (
        <div
          id={id}
          role="listbox"
          aria-label="Suggestions"
          popover="manual"
          className="popover"
          style={{ positionAnchor: anchorName } as CSSProperties}
          ref={(element) => void element?.togglePopover(true)}
        >
          {suggestions.map((suggestion, position) => (
            <div
              key={suggestion.value}
              id={`${id}-${position}`}
              role="option"
              tabIndex={-1}
              aria-selected={position === highlighted}
              className="popover-item"
              ref={
                position === highlighted ? (element) => void element?.scrollIntoView({ block: 'nearest' }) : undefined
              }
              onMouseDown={(event) => {
                // Keeps the focus in the field.
                event.preventDefault();
                take(suggestion);
              }}
            >
              <span className="mono">{suggestion.label ?? suggestion.value}</span>
              {suggestion.hint && <span className="dim">{suggestion.hint}</span>}
            </div>
          ))}
        </div>
      )}
    </>
  );
}
