import { Component, type ReactNode, Suspense } from 'react';
import { messageOf } from '#core/text/display.ts';

interface GuardProps {
  onFail: (reason: string) => void;
  children: ReactNode;
}

/** Waits for a view that loads on demand, and reports one that throws. */
export class Guard extends Component<GuardProps, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override componentDidCatch(error: unknown): void {
    this.props.onFail(messageOf(error));
  }

  override render(): ReactNode {
    return !this.state.failed && <Suspense>{this.props.children}</Suspense>;
  }
}
