import './ui/theme.css';
import './ui/widgets.css';
import { createRoot } from 'react-dom/client';
import { App } from './app/app.tsx';
import { listenForCommands } from './app/commands.ts';
import { followTabs } from './app/tabs.ts';
import { toast } from './ui/toast.tsx';

followTabs();
listenForCommands();
if (location.hash === '#recovered') {
  toast('The window stopped unexpectedly and was loaded again. Connections and traces were not affected.', 'warning');
  history.replaceState(null, '', location.pathname);
}
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
