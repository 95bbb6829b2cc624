// The colours and type of every component, and the styles that several share.

import { css } from "lit";

/** For an outermost element; the components inside inherit these. */
export const tokens = css`
  :host {
    color-scheme: light dark;
    --surface: light-dark(#ffffff, #16181d);
    --bar: light-dark(#f5f6f8, #1d2027);
    --rule: light-dark(#d9dce2, #30353f);
    --text: light-dark(#1d222b, #d9dde5);
    --muted: light-dark(#616a78, #939cab);
    --linked: light-dark(#e9f1fd, #222e42);
    --blue: light-dark(#1a5cb8, #82b3f7);
    --teal: light-dark(#0a6e6a, #62c9bd);
    --violet: light-dark(#7238b8, #c3a2f2);
    --amber: light-dark(#8f5200, #e0b36a);
    --rose: light-dark(#a3335f, #eb9ab5);
    --error: light-dark(#bd2222, #f58a8a);
    --code-font: ui-monospace, "SF Mono", "Cascadia Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
    --code-size: 12px;
    font: 13px/1.4 system-ui, sans-serif;
    color: var(--text);
    background: var(--surface);
    accent-color: var(--blue);
    scrollbar-color: var(--rule) transparent;
  }
`;

export const controls = css`
  * {
    box-sizing: border-box;
  }
  :focus-visible {
    outline: 2px solid var(--blue);
    outline-offset: -1px;
  }
  label {
    display: inline-flex;
    align-items: center;
    gap: 6px;
    white-space: nowrap;
  }
  select,
  input:not([type="checkbox"]) {
    height: 24px;
    padding: 0 4px;
    border: 1px solid var(--rule);
    border-radius: 4px;
    font: inherit;
    color: var(--text);
    background: var(--surface);
  }
  input[type="checkbox"] {
    margin: 0;
  }
  button {
    padding: 0;
    border: 0;
    font: inherit;
    color: inherit;
    text-align: start;
    background: none;
    cursor: pointer;
  }
  code {
    font: var(--code-size) var(--code-font);
  }
  .muted {
    color: var(--muted);
  }
`;

/** For panes made of headed tables. */
export const report = css`
  :host {
    display: block;
    min-height: 0;
    padding: 8px 12px;
    overflow: auto;
  }
  h3 {
    margin: 8px 0 4px;
    font: inherit;
    color: var(--muted);
  }
  h3 b {
    margin-right: 6px;
    font-weight: 600;
    color: var(--text);
  }
  table {
    margin: 6px 0 10px;
    border-collapse: collapse;
    font-size: 12px;
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    padding: 1px 12px 1px 0;
    text-align: start;
    white-space: nowrap;
  }
  th {
    border-bottom: 1px solid var(--rule);
    font-weight: normal;
    color: var(--muted);
  }
  td button:hover {
    text-decoration: underline;
  }
`;
