import { ExternalLink } from 'lucide-react';
import type { ReactElement } from 'react';
import { oneLine } from '#core/base/display.ts';
import { browsableUrl } from '#core/base/url.ts';
import { copy, desktop } from '#renderer/services/desktop.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Notice } from '#renderer/ui/notice.tsx';
import { QuestionFrame, type QuestionProps, Refusals, sendAnswer } from './question-frame.tsx';

/** An address is opened only if all of it can be shown first. */
const LONGEST_URL = 8000;

export function UrlQuestion(props: QuestionProps): ReactElement {
  const { message, url = '', precondition } = props.question;
  const address = url.length <= LONGEST_URL ? browsableUrl(url) : undefined;
  const host = address && new URL(address).host;
  return (
    <QuestionFrame
      {...props}
      title="asks you to open a page"
      onSubmit={() => sendAnswer(props, { result: { action: 'accept' } })}
      footer={
        <>
          <Button icon={ExternalLink} disabled={!address} onClick={() => address && desktop.openLink(address)}>
            Open in browser
          </Button>
          <Button onClick={() => copy(url, 'Copied the address')}>Copy</Button>
          <span className="grow" />
          <Refusals {...props} />
          <Button type="submit" variant="primary">
            {precondition ? 'Send again' : 'Accept'}
          </Button>
        </>
      }
    >
      {!address && <Notice tone="warning">Sonde opens only https: addresses, and http: ones on this machine.</Notice>}
      {host?.includes('xn--') && (
        <Notice tone="warning">This host name is in Punycode, and may imitate another.</Notice>
      )}
      <div className="question-text question-stack">
        <p className="wrap">{message}</p>
        {host && (
          <p>
            The page is on <strong>{host}</strong>
          </p>
        )}
        <code className="wrap">{oneLine(address ?? url, LONGEST_URL * 3)}</code>
        <p className="dim">
          {precondition
            ? 'The server refused the request with -32042. Finish on that page, then send it again.'
            : 'Accept tells the server that you agree to go there. It opens nothing.'}
        </p>
      </div>
    </QuestionFrame>
  );
}
