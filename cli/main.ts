import module from 'node:module';

// From Node 22 on, what is loaded after this is compiled once and kept for the next start.
module.enableCompileCache?.();
void import('./program.ts');
