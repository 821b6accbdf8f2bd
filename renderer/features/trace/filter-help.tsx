import type { ReactElement } from 'react';
import { FIELDS, FILTER_SYNTAX } from '#core/analysis/filter/fields.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';

interface FilterHelpProps {
  onTake(example: string): void;
  onClose(): void;
}

export function FilterHelp({ onTake, onClose }: FilterHelpProps): ReactElement {
  return (
    <Dialog title="Filter the trace" width={660} onClose={onClose}>
      <table className="trace-help">
        <tbody>
          {[...FILTER_SYNTAX, ...FIELDS].map(({ example, about }) => (
            <tr key={example}>
              <td>
                <Button variant="link" className="mono" onClick={() => onTake(example)}>
                  {example}
                </Button>
              </td>
              <td>{about}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Dialog>
  );
}
