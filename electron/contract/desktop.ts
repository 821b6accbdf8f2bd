export interface FileFilter {
  name: string;
  extensions: string[];
}

/** What the window may ask of the main process, which checks each input. */
export interface DesktopCalls {
  /** Suggests the base name of `name`. Undefined when the user cancels. */
  chooseSavePath(options: { name: string; filters?: FileFilter[] }): Promise<string | undefined>;
  chooseOpenPaths(options: { filters?: FileFilter[]; folder?: boolean; many?: boolean }): Promise<string[]>;
  copy(text: string): Promise<void>;
  /** Rejects anything but `https:` and loopback `http:`. */
  openLink(url: string): Promise<void>;
}

export interface Desktop extends DesktopCalls {
  /** The sizes of panes as they were when the page loaded. */
  sizes: Record<string, string>;
  /** An undefined `value` deletes the entry. */
  rememberSize(name: string, value?: string): void;
  /** The path of a dropped file. */
  pathOf(file: File): string;
  /** The native menu sends the id of a palette command. */
  onCommand(listener: (id: string) => void): void;
}

export const DESKTOP_CHANNEL = {
  call: 'desktop',
  command: 'command',
  port: 'engine-port',
  sizes: 'sizes',
  remember: 'remember-size',
} as const;
