import type { Extension } from '../method.ts';
import { tasksExtension } from './tasks/methods.ts';

export const EXTENSIONS: Extension[] = [tasksExtension];
