import { Component, type ReactNode } from 'react';
import { messageOf } from '#core/base/display.ts';

interface GuardProps {
  onFail: (reason: string) => void;
  children: ReactNode;
}

/** Reports a view that throws, so that another can take its place. */
export class Guard extends Component<GuardProps, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override componentDidCatch(error: unknown): void {
    this.props.onFail(messageOf(error));
  }

  override render(): ReactNode {
    return !this.state.failed && this.props.children;
  }
}
