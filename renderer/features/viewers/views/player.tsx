import type { ReactNode } from 'react';
import { formatDuration } from '#core/base/display.ts';
import { useBlobUrl } from '../read-blob.ts';
import type { ViewProps } from '../viewer.ts';

function describe(media: HTMLMediaElement): string {
  const frame = media instanceof HTMLVideoElement ? `${media.videoWidth} × ${media.videoHeight} px` : '';
  const length = Number.isFinite(media.duration) ? formatDuration(media.duration * 1000) : '';
  return [frame, length].filter(Boolean).join(', ');
}

export function Player(props: ViewProps): ReactNode {
  const { info, onRemark, onFail } = props;
  const url = useBlobUrl(props);
  const Media = info.format === 'video' ? 'video' : 'audio';
  return (
    <div className="viewer-stage">
      {url && (
        <Media
          src={url}
          controls
          controlsList="nodownload nofullscreen noremoteplayback"
          onLoadedMetadata={({ currentTarget }) => onRemark?.(describe(currentTarget))}
          onError={() => onFail(`the bytes are not ${Media} in a format that can be played here`)}
        />
      )}
    </div>
  );
}
