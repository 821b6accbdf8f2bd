import { ProcessTree } from './process-tree.ts';

const running = new Set<number>();

function endAll(): void {
  for (const pid of running) new ProcessTree(pid).signal('SIGKILL');
}

/** For `ConnectionOptions.onProcess`: a server has a process group of its own, so it would outlive this process. */
export function endAtExit(pid: number, isRunning: boolean): void {
  if (isRunning) running.add(pid);
  else running.delete(pid);
  process.off('exit', endAll);
  if (running.size > 0) process.on('exit', endAll);
}
