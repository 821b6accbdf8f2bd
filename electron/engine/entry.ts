import { enableCompileCache } from 'node:module';

// Caches the compiled code of the modules below for the next start.
enableCompileCache();
void import('./process.ts');
