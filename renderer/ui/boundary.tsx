import { Component, type ReactNode, Suspense } from 'react';
import { messageOf } from '#core/base/display.ts';
import { Button } from './button.tsx';
import { Notice } from './notice.tsx';

interface BoundaryProps {
  /** Given this, the boundary shows nothing on a failure, and the caller puts something else in its place. */
  onFail?(reason: string): void;
  children: ReactNode;
}

/** Keeps a part that fails to render, or is still loading, from taking the window with it. */
export class Boundary extends Component<BoundaryProps, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) };
  }

  override componentDidCatch(error: unknown): void {
    this.props.onFail?.(messageOf(error));
  }

  override render(): ReactNode {
    if (this.state.failure === undefined) return <Suspense>{this.props.children}</Suspense>;
    if (this.props.onFail) return null;
    return (
      <Notice tone="error" actions={<Button onClick={() => this.setState({ failure: undefined })}>Try again</Button>}>
        This part could not be shown: {this.state.failure}
      </Notice>
    );
  }
}
