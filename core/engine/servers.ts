import type { Handlers } from '#core/contract/call.ts';
import type { serverCalls } from '#core/contract/servers.ts';
import { discoverServers, thisMachine } from '#core/servers/discover.ts';
import { HOSTS } from '#core/servers/hosts/index.ts';
import { expectServers, importFile, importText } from '#core/servers/import.ts';
import { questionsFor, withAnswers } from '#core/servers/questions.ts';
import { referencesOf } from '#core/servers/references.ts';
import { deleteServer, forgetServer, knownServers, saveServer } from '#core/servers/saved.ts';
import { maskSecrets } from '#core/servers/sealing.ts';
import { setSettingsAside } from '#core/servers/settings-file.ts';
import { snippetFor } from '#core/servers/snippet.ts';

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
    questions: await questionsFor(config, await environment()),
  }),
  answerQuestions: ({ config, answers }) => withAnswers(config, answers),
  saveServer: ({ config, replaces }) => saveServer(config, replaces),
  deleteServer: ({ name }) => deleteServer(name),
  forgetServer: ({ config }) => forgetServer(config),
  setSettingsAside,
  exportServer: ({ config }) => HOSTS.map(({ id }) => snippetFor(id, config)),
});
