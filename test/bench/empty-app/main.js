// The floor for start-up and memory: one window with a line of text, and one idle utility process.
import { app, BrowserWindow, Menu, utilityProcess } from 'electron';

Menu.setApplicationMenu(null);
app.whenReady().then(() => {
  utilityProcess.fork(`${import.meta.dirname}/idle.js`);
  new BrowserWindow({ width: 1440, height: 900 }).loadURL('data:text/html,<main>CONTENT-START</main>');
});
