import type { ComponentType } from 'react';
import type { ContentInfo, ContentSource, Found, OpenedContent } from '#electron/contract/content.ts';

export interface Search {
  query: string;
  /** Counts presses of next and previous; the engine wraps it around. */
  hit: number;
}

export interface ViewProps extends OpenedContent {
  source: ContentSource;
  /** The width for text, in characters. */
  columns: number;
  previous?: ContentSource;
  search?: Search;
  onFound?: (found: Found) => void;
  /** Reports a fact for the status line, such as an image's dimensions. */
  onRemark?: (remark: string) => void;
  /** `reason` completes "This cannot be shown: …". */
  onFail: (reason: string) => void;
  /** Without it, URIs are not links. */
  onOpenUri?: (tab: number, uri: string) => unknown;
}

export interface Viewer {
  label: string;
  fits: (info: ContentInfo, previous?: ContentSource) => boolean;
  View: ComponentType<ViewProps>;
  /** A search from a view that is not searchable moves to one that is. */
  searchable?: boolean;
  /** Whether it wraps lines, which the user may switch off. */
  wraps?: boolean;
}
