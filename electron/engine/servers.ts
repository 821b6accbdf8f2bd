import { discoverServers, thisMachine } from '#core/config/discover.ts';
import { HOSTS } from '#core/config/hosts/index.ts';
import { expectServers, importFile, importText } from '#core/config/import.ts';
import { missingReferences, withReferenceValues } from '#core/config/missing-references.ts';
import { referencesOf } from '#core/config/references.ts';
import { deleteServer, forgetServer, knownServers, saveServer } from '#core/config/saved.ts';
import { maskSecrets } from '#core/config/sealing.ts';
import { setSettingsAside } from '#core/config/settings-file.ts';
import { snippetFor } from '#core/config/snippet.ts';
import type { Handlers } from '#electron/contract/call.ts';
import type { serverCalls } from '#electron/contract/servers.ts';

/** `environment` gives the variables that servers are started with, which may mean asking the login shell. */
export const serverHandlers = (environment: () => Promise<NodeJS.ProcessEnv>): Handlers<typeof serverCalls> => ({
  knownServers,
  discoverServers: async () => discoverServers(thisMachine(await environment())),
  async importServers(input) {
    const machine = thisMachine(await environment());
    return expectServers(
      'path' in input ? await importFile(input.path, { machine }) : importText(input.text, { machine }),
    );
  },
  reviewServer: async ({ config }) => ({
    masked: maskSecrets(config),
    reads: [
      ...new Set(referencesOf(config).flatMap(({ kind, name }) => (kind === 'env' || kind === 'file' ? [name] : []))),
    ],
    questions: await missingReferences(config, await environment()),
  }),
  answerQuestions: ({ config, answers }) => withReferenceValues(config, answers),
  saveServer: ({ config, replaces }) => saveServer(config, replaces),
  deleteServer: ({ name }) => deleteServer(name),
  forgetServer: ({ config }) => forgetServer(config),
  setSettingsAside,
  exportServer: ({ config }) => HOSTS.map(({ id }) => snippetFor(id, config)),
});
