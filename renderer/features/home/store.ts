import { create } from 'zustand';
import type { ImportedServer } from '#core/config/convert.ts';
import type { ConfigFile } from '#core/config/import.ts';
import type { ServerConfig } from '#core/config/server-config.ts';
import type { Review } from '#electron/contract/servers.ts';
import { desktop } from '#renderer/services/desktop.ts';
import { engine } from '#renderer/services/engine.ts';

/** The config file that a server was imported from. */
export interface Provenance {
  file: ConfigFile;
  server: ImportedServer;
}

export type HomeDialog =
  | { kind: 'edit'; config: ServerConfig; savedAs?: string }
  | { kind: 'review'; config: ServerConfig; review: Review; from?: Provenance }
  | { kind: 'export'; config: ServerConfig }
  | { kind: 'delete'; name: string };

interface HomeState {
  dialog: HomeDialog | undefined;
  /** Files that the user chose or dropped, and long pastes, newest first. */
  opened: ConfigFile[];
  /** Rises when the saved or recent servers change. */
  version: number;
}

export const useHome = create<HomeState>(() => ({ dialog: undefined, opened: [], version: 0 }));

export const showDialog = (dialog: HomeDialog | undefined): void => useHome.setState({ dialog });
export const refreshLists = (): void => useHome.setState(({ version }) => ({ version: version + 1 }));

let isConnecting = false;

/** Connects, or first opens the review dialog if the server is imported or lacks a value. */
export async function connect(config: ServerConfig, from?: Provenance): Promise<void> {
  // The second half of a double click would start a second server.
  if (isConnecting) return;
  isConnecting = true;
  try {
    // A review waits for the login shell, so it is skipped where it can find nothing.
    const needsReview = from !== undefined || JSON.stringify(config).includes('${');
    const review = needsReview && (await engine.reviewServer({ config }));
    if (review && (from || review.questions.length > 0)) return showDialog({ kind: 'review', config, review, from });
    showDialog(undefined);
    await engine.openServer({ config });
  } finally {
    isConnecting = false;
  }
}

export const closeConfig = (path: string | undefined): void =>
  useHome.setState(({ opened }) => ({ opened: opened.filter((file) => file.path !== path) }));

export async function openConfig(source: { path: string } | { text: string }): Promise<void> {
  const file = await engine.importServers({ source });
  closeConfig(file.path);
  useHome.setState(({ opened }) => ({ opened: [file, ...opened] }));
}

export async function chooseConfig(): Promise<void> {
  for (const path of await desktop.chooseOpenPaths({ many: true })) await openConfig({ path });
}
