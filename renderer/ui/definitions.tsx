import { type ComponentProps, Fragment, type ReactElement } from 'react';
import { visible } from '#core/base/display.ts';

interface DefinitionsProps extends ComponentProps<'dl'> {
  /** A term without a value is left out. */
  terms: Record<string, string | undefined>;
}

export const Definitions = ({ terms, className = '', ...rest }: DefinitionsProps): ReactElement => (
  <dl className={`facts ${className}`} {...rest}>
    {Object.entries(terms).map(
      ([term, value]) =>
        value && (
          <Fragment key={term}>
            <dt>{term}</dt>
            <dd>{visible(value)}</dd>
          </Fragment>
        ),
    )}
  </dl>
);
