import './auth.css';
import { LogIn, ShieldCheck } from 'lucide-react';
import type { ReactElement } from 'react';
import { oneLine } from '#core/base/display.ts';
import type { Certificate } from '#core/transport/http/network-failure.ts';
import type { AuthState } from '#electron/contract/auth.ts';
import { useCommands } from '#renderer/services/commands.ts';
import { copy } from '#renderer/services/desktop.ts';
import { engine, useQuery } from '#renderer/services/engine.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/notice.tsx';
import { attempt, toast } from '#renderer/ui/toast.tsx';
import { Scopes, SignedInLine } from './signed-in.tsx';

type Action = 'open' | 'copyAddress' | 'cancel' | 'signOut' | 'trust';
type Actions = Record<Action, () => Promise<void>>;

const actionsOf = (tab: number, { request, untrusted }: AuthState): Actions => ({
  open: () => attempt(() => engine.openSignIn({ tab })),
  copyAddress: () => attempt(() => copy(request?.url ?? '', 'Copied the sign-in address')),
  cancel: () => attempt(() => engine.cancelSignIn({ tab })),
  signOut: () =>
    attempt(async () => {
      const { text, revoked } = await engine.signOut({ tab });
      toast(text, revoked ? 'info' : 'warning');
    }),
  trust: () =>
    attempt(async () => {
      const config = await engine.tabConfig({ tab });
      if (!('url' in config)) return;
      await engine.restart({ tab, config: { ...config, tls: { ...config.tls, fingerprint: untrusted?.fingerprint } } });
    }),
});

function SignInNotice({
  request,
  actions,
}: {
  request: NonNullable<AuthState['request']>;
  actions: Actions;
}): ReactElement {
  const { opened, stepUp, url, scopes } = request;
  // The page's own host is what the user must recognise; it may not be the issuer's.
  const host = <span className="mono">{new URL(url).host}</span>;
  return (
    <Notice
      tone="warning"
      actions={
        <>
          <Button variant={opened ? 'default' : 'primary'} icon={LogIn} onClick={actions.open}>
            {opened ? 'Open again' : 'Sign in'}
          </Button>
          <Button onClick={actions.copyAddress}>Copy address</Button>
          <Button onClick={actions.cancel}>Cancel</Button>
        </>
      }
    >
      {opened ? (
        <>Finish signing in at {host} in your browser. Requests wait until then.</>
      ) : (
        <>
          {stepUp ? 'The server wants more scopes. Sign in again' : 'The server wants you to sign in'} at {host}, in
          your browser.
        </>
      )}
      <div className="auth-scopes">
        <Scopes scopes={scopes} />
      </div>
    </Notice>
  );
}

function TrustNotice({ certificate, actions }: { certificate: Certificate; actions: Actions }): ReactElement {
  const { host, subject, issuer, validTo } = certificate;
  return (
    <Notice
      tone="warning"
      actions={
        <Button icon={ShieldCheck} onClick={actions.trust}>
          Trust this certificate
        </Button>
      }
    >
      Nothing was sent to {oneLine(host)}. Trust <span className="mono">{subject}</span> only if you know its
      fingerprint:
      <div className="mono" title={`For ${subject}\nFrom ${issuer}\nUntil ${validTo}`}>
        {certificate.fingerprint}
      </div>
    </Notice>
  );
}

export function AuthBanner({ tab }: { tab: number }): ReactElement | null {
  const { data: state = {} } = useQuery('authState', { tab }, 'auth');
  const { request, signedIn, untrusted } = state;
  const actions = actionsOf(tab, state);
  useCommands([
    { id: 'auth.sign-in', title: 'Sign in with the browser', disabled: !request, run: actions.open },
    { id: 'auth.copy', title: 'Copy the sign-in address', disabled: !request, run: actions.copyAddress },
    { id: 'auth.cancel', title: 'Cancel the sign-in', disabled: !request, run: actions.cancel },
    { id: 'auth.sign-out', title: 'Sign out', disabled: !state.hasUrl, run: actions.signOut },
    { id: 'auth.trust', title: 'Trust the certificate shown', disabled: !untrusted, run: actions.trust },
  ]);
  if (!request && !signedIn && !untrusted) return null;
  return (
    <section className="auth" aria-label="Access">
      {untrusted && <TrustNotice certificate={untrusted} actions={actions} />}
      {request && <SignInNotice request={request} actions={actions} />}
      {signedIn && !request && <SignedInLine signedIn={signedIn} onSignOut={actions.signOut} />}
    </section>
  );
}
