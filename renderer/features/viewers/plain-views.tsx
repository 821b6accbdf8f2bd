import { type ComponentType, type ReactNode, useCallback, useState } from 'react';
import type { ContentSource } from '#electron/contract/content.ts';
import { Notice } from '#renderer/ui/notice.tsx';
import { Changes, RawText } from './lines.tsx';
import { useContent } from './use-content.ts';
import type { ViewProps } from './viewer.ts';
import { Tree } from './views/tree.tsx';
import './viewers.css';

interface PlainProps extends Pick<ViewProps, 'source' | 'previous' | 'onOpenUri'> {
  View: ComponentType<ViewProps>;
}

/** One view with no toolbar. When it fails, the reason is shown above the raw bytes. */
function Plain({ View, source, previous, onOpenUri }: PlainProps): ReactNode {
  const { pane, columns, shown, error } = useContent(source, previous);
  const key = JSON.stringify([shown?.source, shown?.previous]);
  const [said, setSaid] = useState<{ key: string; remark?: string; failure?: string }>();
  const onRemark = useCallback((remark: string) => setSaid({ key, remark }), [key]);
  const onFail = useCallback((failure: string) => setSaid({ key, failure }), [key]);
  const { remark, failure } = said?.key === key ? said : {};
  const Shown = failure ? RawText : View;
  return (
    <div className="viewer fill" ref={pane}>
      {(error ?? failure) && <Notice tone="warning">This cannot be shown: {error ?? failure}</Notice>}
      {shown && (
        <Shown key={key} {...shown} columns={columns} onRemark={onRemark} onFail={onFail} onOpenUri={onOpenUri} />
      )}
      {remark && (
        <div className="viewer-facts" role="status">
          {remark}
        </div>
      )}
    </div>
  );
}

function TreeOrRaw(props: ViewProps): ReactNode {
  if (props.info.format === 'json') return <Tree {...props} />;
  return (
    <>
      <Notice>This is not JSON, so it is shown as sent.</Notice>
      <RawText {...props} />
    </>
  );
}

type JsonViewProps = Omit<ContentSource, 'as'> & Pick<ViewProps, 'onOpenUri'>;

export const JsonView = ({ tab, frame, path, onOpenUri }: JsonViewProps): ReactNode => (
  <Plain source={{ tab, frame, path, as: 'json' }} View={TreeOrRaw} onOpenUri={onOpenUri} />
);

export const RawView = ({ tab, frame }: { tab: number; frame: number }): ReactNode => (
  <Plain source={{ tab, frame, path: [], as: 'raw' }} View={RawText} />
);

export const DiffView = ({ before, after }: { before: ContentSource; after: ContentSource }): ReactNode => (
  <Plain source={after} previous={before} View={Changes} />
);
