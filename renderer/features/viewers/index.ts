export { ContentViewer } from './content-viewer.tsx';
export { DiffView, JsonView, RawView } from './plain-views.tsx';
