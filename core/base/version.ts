import manifest from '../../package.json' with { type: 'json' };

export const SONDE_VERSION: string = manifest.version;
