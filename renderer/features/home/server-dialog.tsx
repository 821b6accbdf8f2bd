import { Check } from 'lucide-react';
import { type ReactElement, useId, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { oneLine } from '#core/base/display.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import { engine, useQuery } from '#renderer/services/engine.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Form } from '#renderer/ui/form.tsx';
import { toast } from '#renderer/ui/toast.ts';
import { type DraftErrors, errorsOf, type SettingsDraft, toConfig, toDraft } from './draft.ts';
import { ChoiceField, SwitchField, TextField } from './fields.tsx';
import { type Bind, ServerFields } from './server-fields.tsx';
import { refreshLists } from './store.ts';

interface ServerDialogProps {
  config: ServerConfig;
  /** The saved server that Save updates, even under a new name. */
  savedAs?: string;
  submitLabel?: string;
  onClose(): void;
  /** The caller closes the dialog. What it throws is shown. */
  onSubmit(config: ServerConfig): unknown;
}

const TRANSPORTS: [SettingsDraft['transport'], string][] = [
  ['stdio', 'A command (stdio)'],
  ['auto', 'A URL (Streamable HTTP, else HTTP+SSE)'],
  ['http', 'A URL (Streamable HTTP only)'],
  ['sse', 'A URL (HTTP+SSE only)'],
];

export function ServerDialog(props: ServerDialogProps): ReactElement {
  const { config, savedAs, submitLabel = 'Connect', onClose, onSubmit } = props;
  const formId = useId();
  const form = useRef<HTMLFormElement>(null);
  const [draft, setDraft] = useState(() => toDraft(config));
  const [errors, setErrors] = useState<DraftErrors>({});
  const [saved, setSaved] = useState<{ name?: string; draft?: SettingsDraft }>(savedAs ? { name: savedAs, draft } : {});
  const name = draft.name.trim();
  const isTaken = useQuery('knownServers', {}).data?.saved.some((server) => server.config.name === name);
  const replaces = saved.name ?? (isTaken ? name : undefined);

  const bind: Bind = (key) => ({
    value: draft[key] as never,
    error: errors[key],
    onChange(value) {
      setDraft((before) => ({ ...before, [key]: value as never }));
      setErrors({ ...errors, [key]: undefined });
    },
  });

  /** Shows the errors and focuses the first. True when there are none. */
  function passes(found: DraftErrors): boolean {
    flushSync(() => setErrors(found));
    const first = form.current?.querySelector<HTMLElement>('[aria-invalid="true"]');
    first?.closest('details')?.setAttribute('open', '');
    first?.focus();
    return Object.keys(found).length === 0;
  }

  async function save(): Promise<void> {
    if (!passes({ ...(!name && { name: 'Give the server a name to save it.' }), ...errorsOf(draft) })) return;
    const { inMemory } = await engine.saveServer({ config: toConfig(draft), replaces });
    setSaved({ name, draft });
    refreshLists();
    if (inMemory.length === 0) return;
    const secrets = oneLine(inMemory.join(', '));
    toast(
      `No keychain is available, so ${secrets} will be asked for after Sonde quits. \${env:NAME} avoids that.`,
      'warning',
    );
  }

  const submit = (): unknown => passes(errorsOf(draft)) && onSubmit(toConfig(draft));

  const isSaved = saved.draft === draft;
  return (
    <Dialog
      title="Server settings"
      width={700}
      onClose={onClose}
      footer={
        <>
          <Button icon={isSaved ? Check : undefined} onClick={save}>
            {isSaved ? 'Saved' : replaces && !saved.name ? `Save over ${oneLine(name, 30)}` : 'Save'}
          </Button>
          <span className="grow" />
          <Button onClick={onClose}>{isSaved ? 'Close' : 'Cancel'}</Button>
          <Button type="submit" form={formId} variant="primary">
            {submitLabel}
          </Button>
        </>
      }
    >
      <Form ref={form} id={formId} className="server-form" onSubmit={submit}>
        <TextField label="Name" look="prose" placeholder="Needed only to save it" {...bind('name')} />
        {draft.transport === 'demo' ? (
          <SwitchField label="Demo" text="Make the mistakes of the faulty demo" {...bind('faulty')} />
        ) : (
          <ChoiceField label="Transport" choices={TRANSPORTS} {...bind<SettingsDraft['transport']>('transport')} />
        )}
        <ServerFields transport={draft.transport} bind={bind} />
      </Form>
    </Dialog>
  );
}
