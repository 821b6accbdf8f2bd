import './scenarios.css';

export { RunDialog } from './run-dialog.tsx';
export { SaveDialog } from './save-dialog.tsx';
