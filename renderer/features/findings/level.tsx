import type { ComponentProps, ReactElement } from 'react';
import type { Level } from '#core/analysis/rules/rule.ts';
import { TONE_ICONS } from '#renderer/ui/notice.tsx';
import type { Tone } from '#renderer/ui/toast.ts';

export const toneOfLevel = (level: Level): Tone => (level === 'hint' ? 'info' : level);

export function LevelIcon({ level, ...svg }: ComponentProps<'svg'> & { level: Level }): ReactElement {
  const Icon = TONE_ICONS[toneOfLevel(level)];
  return <Icon className={`tone-${toneOfLevel(level)}`} {...svg} />;
}
