import type { ParsedFrame } from '#core/protocol/parsed-frame.ts';
import type { SignedIn } from '#core/transport/auth/credentials.ts';
import type { Certificate } from '#core/transport/http/network-failure.ts';
import type { AuthState, authCalls } from '#electron/contract/auth.ts';
import type { Handlers } from '#electron/contract/call.ts';
import type { Engine } from './engine.ts';
import type { Tab } from './tab.ts';

class TabAuth {
  state: AuthState = {};
  cancel: (() => void) | undefined;
  readonly #tab: Tab;

  constructor(tab: Tab) {
    this.#tab = tab;
    if (!tab.connection) return;
    tab.trace.model.observe((parsed) => this.#observe(parsed));
    tab.connection.options.visit = (request, over) =>
      new Promise((resolve, reject) => {
        this.cancel = () => reject(new Error('It was cancelled.'));
        this.change({ request: { ...request, opened: false } });
        over.addEventListener('abort', () => resolve(this.change({ request: undefined })));
      });
  }

  change(change: AuthState): void {
    this.state = { ...this.state, ...change };
    this.#tab.touch('auth');
  }

  #observe({ event }: ParsedFrame): void {
    if (event?.type === 'connect') this.change({ untrusted: undefined, signedIn: undefined });
    if (event?.type !== 'note') return;
    if (event.topic === 'certificate') this.change({ untrusted: event.data as Certificate });
    else if (event.topic === 'signed in') this.change({ signedIn: event.data as SignedIn });
    else if (event.topic === 'signed out') this.change({ signedIn: undefined });
  }
}

export function authHandlers(engine: Engine): Handlers<typeof authCalls> {
  const authOf = engine.perTab((tab) => new TabAuth(tab));
  return {
    authState: ({ tab }) => ({ ...authOf(tab).state, hasUrl: 'url' in (engine.tab(tab).connection?.config ?? {}) }),
    openSignIn({ tab }) {
      const auth = authOf(tab);
      const { request } = auth.state;
      if (!request) throw new Error('No sign-in is waiting. Restart the connection to begin one.');
      engine.tellMain({ type: 'link', url: request.url });
      auth.change({ request: { ...request, opened: true } });
    },
    cancelSignIn: ({ tab }) => authOf(tab).cancel?.(),
    async signOut({ tab }) {
      const connection = engine.connection(tab);
      await connection.close();
      const { signOut } = await import('#core/transport/auth/sign-out.ts');
      return signOut(connection.config, connection.recording, await engine.environment());
    },
  };
}
