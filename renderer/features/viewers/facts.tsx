import type { ReactNode } from 'react';
import { counted, formatSize } from '#core/base/display.ts';
import { syntaxOf } from '#core/content/format.ts';
import { parseMediaType } from '#core/content/media-type.ts';
import type { ContentInfo } from '#electron/contract/content.ts';
import { copy } from '#renderer/services/desktop.ts';

/** The status line under a view: the view's remark, the declared and detected types, the size and the hash. */
export function Facts({ info, remark }: { info: ContentInfo; remark?: string }): ReactNode {
  const { declaredType, detectedType, decodedFrom, field, size, sha256 } = info;
  const differs = detectedType && syntaxOf(detectedType) !== syntaxOf(parseMediaType(declaredType).essence);
  return (
    <div className="viewer-facts">
      {remark && (
        <span role="status" title={remark}>
          {remark}
        </span>
      )}
      <span title={`Declared: ${declaredType ?? 'nothing'}\nDetected: ${detectedType ?? 'nothing'}`}>
        {declaredType ?? 'No declared type'}
      </span>
      {differs && <span>detected {detectedType}</span>}
      <span title={counted(size, 'byte')}>{formatSize(size)}</span>
      {decodedFrom && (
        <span>
          {decodedFrom} text decoded from {field}
        </span>
      )}
      {sha256 && (
        <button type="button" title={`Copy ${sha256}`} onClick={() => copy(sha256, 'Copied the SHA-256')}>
          SHA-256 {sha256.slice(0, 12)}…
        </button>
      )}
    </div>
  );
}
