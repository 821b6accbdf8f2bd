import { spawnSync } from 'node:child_process';

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** A process group's leader that Sonde started, and all its descendants. */
export class ProcessTree {
  readonly #leader: number;
  readonly #groups: Set<number>;

  constructor(leader: number) {
    this.#leader = leader;
    this.#groups = new Set([leader]);
  }

  /** Whether any of the processes still runs. Always false on Windows, which cannot tell. */
  get lingers(): boolean {
    return process.platform !== 'win32' && [...this.#groups].some((group) => signalGroup(group, 0));
  }

  signal(signal: 'SIGTERM' | 'SIGKILL'): void {
    if (process.platform === 'win32') {
      // Without /F, taskkill only asks windows to close, and a server has none.
      spawnSync('taskkill', ['/PID', String(this.#leader), '/T', '/F'], { windowsHide: true });
      return;
    }
    if (this.lingers) this.#findDetached();
    for (const group of this.#groups) signalGroup(group, signal);
  }

  /** Descendants may have made groups of their own. */
  #findDetached(): void {
    const table =
      spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid='], { encoding: 'utf8' }).stdout ?? '';
    const rows = table.split('\n').map((line) => line.trim().split(/\s+/).map(Number) as [number, number, number]);
    const members = new Set(rows.filter(([, , group]) => this.#groups.has(group)).map(([pid]) => pid));
    for (const member of members) {
      for (const [pid, parent, group] of rows) {
        if (parent !== member) continue;
        members.add(pid);
        // A group that a descendant only joined may hold unrelated processes.
        if (group === pid) this.#groups.add(group);
      }
    }
  }
}
