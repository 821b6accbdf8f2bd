import { enableCompileCache } from 'node:module';

// What is loaded after this is compiled once and kept for the next start.
enableCompileCache();
void import('./process.ts');
