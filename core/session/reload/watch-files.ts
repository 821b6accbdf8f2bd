import type { Stats } from 'node:fs';
import { basename, resolve } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { sondeHome } from '#core/base/home.ts';

/** What tools and running servers write. A path that the settings name is watched whatever it is called. */
const BY_PRODUCT =
  /^(?:node_modules|__pycache__|\.?venv|\.git|\.hg|\.svn|\.idea|\.gradle|\.cache|\.\w+_cache|\.DS_Store|\.#.*|4913|.*\.(?:log|pid|lock|tmp|pyc|sonde|tsbuildinfo|(?:db|sqlite3?)(?:-\w+)?))$/i;

/** `paths` are absolute. One that does not exist yet is watched for. */
export function watchFiles(paths: string[], onChange: (path: string, stats: Stats | undefined) => void): FSWatcher {
  const home = resolve(sondeHome());
  const ignored = (given: string): boolean => {
    const path = resolve(given);
    return !paths.includes(path) && (path === home || BY_PRODUCT.test(basename(path)));
  };
  return watch(paths, { ignored, ignoreInitial: true, alwaysStat: true }).on('all', (event, path, stats) => {
    if (event === 'add' || event === 'change' || event === 'unlink') onChange(resolve(path), stats);
  });
}
