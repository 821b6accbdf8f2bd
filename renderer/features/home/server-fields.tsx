import type { ReactElement, ReactNode } from 'react';
import { useState } from 'react';
import { REVISIONS } from '#core/protocol/revisions.ts';
import type { Draft } from './draft.ts';
import { type Bound, ChoiceField, RowsField, SwitchField, TextField } from './fields.tsx';

export type Bind = <Key extends keyof Draft>(key: Key) => Bound<Draft[Key]> & { error?: string };

const SECRETS_HINT = '${env:NAME} reads a variable. Saving moves secrets to the keychain, as ${secret:…}.';

/** Folded unless one of its fields has a value. */
function Group(props: { title: string; bind: Bind; keys: (keyof Draft)[]; children: ReactNode }): ReactElement {
  const [isInUse] = useState(() =>
    props.keys.map((key) => props.bind(key).value).some((value) => (Array.isArray(value) ? value.length > 0 : value)),
  );
  return (
    <details className="server-group" open={isInUse}>
      <summary>{props.title}</summary>
      <div className="server-form">{props.children}</div>
    </details>
  );
}

export function StdioFields({ bind }: { bind: Bind }): ReactElement {
  const minimal = bind('minimalEnv');
  return (
    <>
      <TextField label="Command" placeholder="node" autofocus {...bind('command')} />
      <RowsField label="Arguments" item="argument" columns={['']} {...bind('args')} />
      <TextField label="Working folder" look="folder" placeholder="Sonde’s own" {...bind('cwd')} />
      <RowsField label="Environment" item="variable" columns={['name', 'value']} hint={SECRETS_HINT} {...bind('env')} />
      <ChoiceField
        label="Inherit"
        choices={[
          ['all', 'All of your environment'],
          ['minimal', 'Only the few variables that hosts pass'],
        ]}
        hint={
          minimal.value
            ? 'Keeps your tokens from the server, and shows failures that hosts would hit. A launcher may miss what it needs.'
            : 'The server starts as it would in your terminal, and can read every token in your environment.'
        }
        value={minimal.value ? 'minimal' : 'all'}
        onChange={(choice) => minimal.onChange(choice === 'minimal')}
      />
      <Group title="Environment file and restart on change" bind={bind} keys={['envFile', 'watchFiles']}>
        <TextField label="Environment file" look="file" placeholder=".env" {...bind('envFile')} />
        <RowsField
          label="Watch"
          item="path"
          columns={['']}
          hint="The server restarts when one of these files or folders changes."
          {...bind('watchFiles')}
        />
      </Group>
    </>
  );
}

export function HttpFields({ bind }: { bind: Bind }): ReactElement {
  return (
    <>
      <TextField label="URL" placeholder="http://localhost:3000/mcp" autofocus {...bind('url')} />
      <RowsField label="Headers" item="header" columns={['name', 'value']} hint={SECRETS_HINT} {...bind('headers')} />
      <Group
        title="OAuth"
        bind={bind}
        keys={[
          'grant',
          'clientId',
          'clientSecret',
          'clientMetadataUrl',
          'issuer',
          'scope',
          'callbackPort',
          'privateKeyFile',
        ]}
      >
        <ChoiceField
          label="Grant"
          choices={[
            ['', 'Automatic'],
            ['authorization_code', 'Sign in with a browser'],
            ['client_credentials', 'Client credentials'],
          ]}
          hint="Sonde signs in when the server asks. Fill these in only for a client that is already registered."
          {...bind('grant')}
        />
        <TextField label="Client ID" {...bind('clientId')} />
        <TextField label="Client secret" look="password" {...bind('clientSecret')} />
        <TextField
          label="Metadata URL"
          hint="The address of a client ID metadata document."
          {...bind('clientMetadataUrl')}
        />
        <TextField
          label="Issuer"
          placeholder="Whichever the server names"
          hint="The only authorization server that credentials are sent to."
          {...bind('issuer')}
        />
        <TextField label="Scope" placeholder="What the server asks for" {...bind('scope')} />
        <TextField label="Callback port" look="short" placeholder="Any" {...bind('callbackPort')} />
        <TextField
          label="Private key"
          look="file"
          hint="A PEM file, for private_key_jwt."
          {...bind('privateKeyFile')}
        />
        <TextField label="Algorithm" look="short" placeholder="By key" {...bind('signingAlgorithm')} />
      </Group>
      <Group title="TLS" bind={bind} keys={['caFile', 'certFile', 'keyFile', 'fingerprint']}>
        <TextField label="CA file" look="file" {...bind('caFile')} />
        <TextField label="Client certificate" look="file" {...bind('certFile')} />
        <TextField label="Client key" look="file" {...bind('keyFile')} />
        <TextField
          label="Fingerprint"
          hint="The SHA-256 of the one certificate to trust, whoever signed it."
          {...bind('fingerprint')}
        />
      </Group>
    </>
  );
}

export function SessionFields({ bind }: { bind: Bind }): ReactElement {
  return (
    <>
      <Group title="Revision and timeouts" bind={bind} keys={['revision', 'manual', 'timeout', 'totalTimeout']}>
        <ChoiceField
          label="Revision"
          choices={[
            ['', 'Detect'],
            ...REVISIONS.toReversed().map((revision): [string, string] => [revision, revision]),
          ]}
          {...bind('revision')}
        />
        <SwitchField label="Manual" text="Skip the handshake; I will send each step" {...bind('manual')} />
        <TextField
          label="Idle timeout"
          look="short"
          placeholder="60"
          hint="Seconds of silence on a request; progress restarts it. 0 for none, as at a breakpoint."
          {...bind('timeout')}
        />
        <TextField
          label="Total timeout"
          look="short"
          placeholder="None"
          hint="Seconds that a request may take, progress or not."
          {...bind('totalTimeout')}
        />
      </Group>
      <Group
        title="Client identity, capabilities and roots"
        bind={bind}
        keys={['clientName', 'clientVersion', 'capabilities', 'roots']}
      >
        <TextField label="Client name" placeholder="Sonde’s own" {...bind('clientName')} />
        <TextField label="Client version" look="short" {...bind('clientVersion')} />
        <TextField
          label="Capabilities"
          look="lines"
          placeholder="All that Sonde supports"
          hint={'A JSON object, such as { "roots": {} }. {} declares none.'}
          {...bind('capabilities')}
        />
        <RowsField label="Roots" item="root" columns={['file:// URI', 'name']} {...bind('roots')} />
      </Group>
    </>
  );
}
