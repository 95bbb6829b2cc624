// The playground's frame: all panes side by side, or on a narrow screen the source above one pane at a time.

import { css } from "lit";

export const frame = css`
  :host {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
  header {
    padding: 6px 12px 4px;
    border-bottom: 1px solid var(--rule);
    background: var(--bar);
  }
  .pickers {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 16px;
    margin-bottom: 4px;
  }
  .pickers label {
    color: var(--muted);
  }
  h1 {
    margin: 0 8px 0 0;
    font-size: 15px;
    font-weight: 650;
  }
  lens-options {
    min-height: 24px;
    max-height: 78px;
    overflow-y: auto;
  }

  main {
    display: grid;
    flex: 1;
    grid-template:
      "source ir assembly" minmax(0, 1fr)
      "source tabs tabs" auto
      "source report report" minmax(0, 32%) / minmax(0, 36fr) minmax(0, 30fr) minmax(0, 34fr);
    min-height: 0;
  }
  section {
    display: flex;
    flex-direction: column;
    min-height: 0;
  }
  section > :is(lens-source, lens-listing, lens-xfb, lens-resources) {
    flex: 1;
  }
  .source {
    grid-area: source;
  }
  .ir {
    grid-area: ir;
  }
  .assembly {
    grid-area: assembly;
  }
  .xfb,
  .resources {
    grid-area: report;
  }
  .xfb:not(.chosen),
  .resources:not(.chosen) {
    display: none;
  }
  main > :not(.source) {
    border-left: 1px solid var(--rule);
  }
  .stale :is(lens-listing, lens-xfb, lens-resources) {
    filter: grayscale(1);
    opacity: 0.75;
  }
  lens-diagnostics {
    max-height: 35%;
  }

  .caption,
  nav {
    display: flex;
    align-items: center;
    gap: 12px;
    min-height: 28px;
    padding: 0 12px;
    border-bottom: 1px solid var(--rule);
    white-space: nowrap;
  }
  h2 {
    margin: 0;
    font: inherit;
    font-weight: 600;
  }
  .figures {
    margin-left: auto;
    overflow: hidden;
    font-size: 12px;
    font-variant-numeric: tabular-nums;
    color: var(--muted);
    text-overflow: ellipsis;
  }
  .stale-mark {
    color: var(--amber);
  }
  .capture {
    display: flex;
    gap: 14px;
    padding: 6px 12px 0;
    color: var(--muted);
  }
  .capture label:first-child {
    flex: 0 1 520px;
    min-width: 0;
  }
  .capture input[type="text"] {
    flex: 1;
    min-width: 0;
    font: var(--code-size) var(--code-font);
  }

  nav {
    grid-area: tabs;
    align-items: stretch;
    gap: 18px;
    border-top: 1px solid var(--rule);
  }
  nav button {
    font-weight: 600;
    color: var(--muted);
  }
  nav button[aria-pressed="true"] {
    color: var(--text);
    box-shadow: inset 0 -2px var(--blue);
  }

  .narrow {
    --code-size: 11.5px;
    grid-template: "source" minmax(0, 1fr) "tabs" auto "report" minmax(0, 1fr) / minmax(0, 1fr);
  }
  .narrow > :not(.source) {
    border-left: 0;
  }
  .narrow > section:not(.source) {
    grid-area: report;
    display: none;
  }
  .narrow > section.chosen:not(.source) {
    display: flex;
  }
  .narrow nav {
    min-height: 38px;
    background: var(--bar);
  }
  .narrow section:not(.source) h2 {
    display: none;
  }
  @media (max-width: 600px) {
    .pickers {
      gap: 4px 6px;
    }
    .pickers label {
      flex: 1 0 auto;
    }
    .pickers label:first-of-type {
      flex-basis: 50%;
    }
    .pickers span {
      display: none;
    }
    .pickers select {
      flex: 1;
      height: 30px;
    }
    lens-options {
      flex-wrap: nowrap;
      overflow-x: auto;
    }
  }
`;
