// The colours and type of every component, and the styles that several share.

import { type CSSResult, css } from "lit";

/** For an outermost element; the components inside inherit these. */
export const tokens = css`
  :host {
    color-scheme: light dark;
    --surface: light-dark(#ffffff, #16181d);
    --bar: light-dark(#f5f6f8, #1d2027);
    --rule: light-dark(#d9dce2, #30353f);
    --text: light-dark(#1d222b, #d9dde5);
    --muted: light-dark(#59626f, #9ca5b4);
    --linked: light-dark(#e9f1fd, #222e42);
    --meter: light-dark(#f9ecd2, #3a3020);
    --added: light-dark(#e7f6ee, #172b26);
    --removed: light-dark(#fdeeee, #332024);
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
  :host([theme="light"]) {
    color-scheme: light;
  }
  :host([theme="dark"]) {
    color-scheme: dark;
  }
`;

export const controls = css`
  * {
    box-sizing: border-box;
  }
  [hidden] {
    display: none !important;
  }
  :focus-visible {
    outline: 2px solid var(--blue);
    outline-offset: -2px;
  }
  label {
    display: inline-flex;
    align-items: center;
    gap: 6px;
    min-height: 24px;
    white-space: nowrap;
  }
  label > span {
    color: var(--muted);
  }
  select,
  input:not([type="checkbox"], [type="range"]),
  .action {
    height: 24px;
    min-width: 0;
    padding: 0 6px;
    border: 1px solid var(--rule);
    border-radius: 4px;
    font: inherit;
    color: var(--text);
    background: var(--surface);
  }
  input[type="text"][class] {
    flex: 1;
    font: var(--code-size) var(--code-font);
  }
  input::placeholder {
    color: var(--muted);
  }
  input[type="checkbox"] {
    margin: 0;
    outline-offset: 1px;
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
  .action {
    flex: none;
    min-width: 24px;
    padding: 0 8px;
    text-align: center;
    white-space: nowrap;
  }
  .action:hover:enabled,
  .action[aria-expanded="true"],
  .action[aria-pressed="true"] {
    background: var(--linked);
  }
  .action:disabled {
    opacity: 0.5;
    cursor: default;
  }
  a,
  .link {
    color: var(--blue);
    text-decoration: none;
    white-space: nowrap;
  }
  .link {
    min-height: 24px;
  }
  a:hover,
  .link:hover,
  td button:hover {
    text-decoration: underline;
  }
  code {
    font: var(--code-size) var(--code-font);
  }
  h2,
  .subhead {
    margin: 0;
    font: inherit;
    font-weight: 600;
  }
  .muted {
    font-weight: normal;
    color: var(--muted);
  }
  .warning {
    color: var(--amber);
  }
  .better {
    color: var(--teal);
  }
  .worse {
    color: var(--error);
  }
  .grow {
    flex: 1 1 160px;
    min-width: 0;
  }
  .end {
    margin-left: auto;
  }
  .toolbar {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 12px;
    padding: 6px 12px;
  }
  .buttons {
    display: inline-flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px;
  }
  .empty {
    max-width: 78ch;
    margin: 0;
    padding: 8px 12px;
    color: var(--muted);
  }
  .caption {
    display: flex;
    flex: none;
    align-items: center;
    gap: 6px;
    height: 32px;
    padding: 0 8px 0 12px;
    border-bottom: 1px solid var(--rule);
    white-space: nowrap;
  }
  .figures {
    margin-left: auto;
    overflow: hidden;
    font-size: 12px;
    font-variant-numeric: tabular-nums;
    color: var(--muted);
    text-overflow: ellipsis;
  }
  [role="tablist"] {
    display: flex;
    align-self: stretch;
    gap: 16px;
    min-width: 0;
    overflow-x: auto;
    scrollbar-width: none;
  }
  [role="tab"] {
    flex: none;
    min-width: 24px;
    min-height: 24px;
    font-weight: 600;
    color: var(--muted);
  }
  [role="tab"][aria-selected="true"] {
    color: var(--text);
    box-shadow: inset 0 -2px var(--blue);
  }
  dialog {
    padding: 0;
    border: 1px solid var(--rule);
    border-radius: 6px;
    color: var(--text);
    background: var(--surface);
    box-shadow: 0 6px 24px #0003;
  }
`;

/** For a pane that fills its place: toolbars, and below them what scrolls. */
export const pane = css`
  :host {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
    container-type: inline-size;
  }
  .answer {
    display: contents;
  }
  .answer[aria-busy="true"] > * {
    opacity: 0.5;
    transition: opacity 0s 300ms;
  }
  .scroll {
    flex: 1;
    min-width: 0;
    min-height: 0;
    padding: 0 12px 8px;
    overflow: auto;
  }
  .beside {
    display: flex;
    flex: 1;
    min-height: 0;
    border-top: 1px solid var(--rule);
  }
  .beside > * {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }
  .beside > * + * {
    border-left: 1px solid var(--rule);
  }
  .beside > .side {
    flex: 0 0 300px;
  }
  @container (max-width: 620px) {
    .beside {
      flex-direction: column;
    }
    .beside > * + * {
      border-top: 1px solid var(--rule);
      border-left: 0;
    }
    .beside > .side {
      flex: 0 1 auto;
      max-height: 45%;
    }
    .side .scroll {
      flex-basis: auto;
    }
  }
  /* Not a heading, which would join the outline of a page that embeds the pane. */
  .subhead {
    margin: 8px 0 4px;
  }
  .subhead .muted {
    margin-left: 6px;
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
    vertical-align: baseline;
    white-space: nowrap;
  }
  th {
    font-weight: normal;
    color: var(--muted);
  }
  thead th {
    border-bottom: 1px solid var(--rule);
  }
`;

/** For a pane whose result matters more than its fields. In a narrow one they go below it, in this share of the height. */
export const sideBelowWhenNarrow = (percent: number): CSSResult => css`
  @container (max-width: 620px) {
    .beside {
      flex-direction: column-reverse;
    }
    .beside > * + * {
      border-top: 0;
    }
    .beside > .side {
      border-top: 1px solid var(--rule);
      max-height: ${percent}%;
    }
  }
`;
