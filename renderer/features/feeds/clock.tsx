import './feeds.css';
import type { ReactElement } from 'react';
import { formatClock } from '#core/base/display.ts';
import { useTabSummary } from '#renderer/services/tabs.ts';

export function Clock({ tab, time }: { tab: number; time: number }): ReactElement {
  const [seconds, fraction] = formatClock((useTabSummary(tab)?.startedAt ?? 0) + time).split('.');
  return (
    <span className="clock dim">
      {seconds}
      <span>.{fraction}</span>
    </span>
  );
}
