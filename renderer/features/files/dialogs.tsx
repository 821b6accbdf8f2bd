// One chunk, loaded when a dialog is first shown.
export { PasteDialog } from './paste-dialog.tsx';
export { TapDialog } from './tap-dialog.tsx';
