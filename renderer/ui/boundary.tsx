import { Component, type ReactNode, Suspense } from 'react';
import { messageOf } from '#core/base/display.ts';
import { Button } from './button.tsx';
import { Notice } from './notice.tsx';

/** Keeps a part that fails to render, or is still loading, from taking the window with it. */
export class Boundary extends Component<{ children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.failure === undefined) return <Suspense>{this.props.children}</Suspense>;
    return (
      <Notice tone="error" actions={<Button onClick={() => this.setState({ failure: undefined })}>Try again</Button>}>
        This part could not be shown: {this.state.failure}
      </Notice>
    );
  }
}
