// The playground's layout: all panes at once, or on a narrow screen the source above one pane at a time.

import { css } from "lit";

export const playgroundStyles = css`
  :host {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
  header {
    display: flex;
    align-items: start;
    gap: 4px 14px;
    padding: 7px 12px;
    border-bottom: 1px solid var(--rule);
    background: var(--bar);
  }
  h1 {
    margin: 0;
    font-size: 15px;
    font-weight: 650;
    line-height: 24px;
  }
  .settings,
  .extras {
    display: flex;
    align-items: start;
    gap: 4px 14px;
    line-height: 22px;
  }
  .settings {
    flex: 1;
    flex-wrap: wrap;
    min-width: 0;
  }
  .settings > * {
    flex: none;
  }
  .settings > lens-option-bar {
    flex: 1 1 auto;
    max-height: 48px;
    overflow: auto;
  }
  .extras {
    align-items: center;
    gap: 8px;
    margin-left: auto;
  }

  main,
  .listings,
  .results,
  section {
    display: flex;
    flex: 1;
    min-width: 0;
    min-height: 0;
  }
  .results,
  section,
  .narrow {
    flex-direction: column;
  }
  .source {
    flex: 0 0 var(--source);
  }
  .listings {
    flex: 0 0 var(--listings);
  }
  .listings .ir {
    flex: 0 0 var(--ir);
  }
  .docked {
    overflow: hidden;
  }
  .dock {
    gap: 16px;
    padding-right: 12px;
    background: var(--bar);
  }
  .views {
    padding: 6px 12px 0;
  }
  .views [role="tablist"] {
    gap: 2px;
  }
  .views [role="tab"] {
    padding: 0 10px;
    border-radius: 12px;
    font-weight: normal;
  }
  .views [role="tab"][aria-selected="true"] {
    background: var(--linked);
    box-shadow: none;
  }
  .ir .link {
    margin-left: 4px;
    font-size: 12px;
  }
  .stale :is(lens-listing, lens-beside, .docked) {
    filter: grayscale(1);
  }

  /* Most compiles end within the delay, so nothing flickers at each keystroke. */
  [aria-busy="true"] :is(lens-listing, .figures, .docked:not([aria-label="IR lab"])) {
    opacity: 0.5;
    transition: opacity 0s 300ms;
  }

  [role="separator"] {
    position: relative;
    z-index: 1;
    flex: 0 0 1px;
    background: var(--rule);
    cursor: col-resize;
    touch-action: none;
  }
  [role="separator"]::after {
    position: absolute;
    inset: 0 -4px;
    content: "";
  }
  [aria-orientation="horizontal"] {
    cursor: row-resize;
  }
  [aria-orientation="horizontal"]::after {
    inset: -6px 0 -3px;
  }
  [role="separator"]:is(:hover, :focus-visible) {
    outline: 1px solid var(--blue);
    outline-offset: 0;
    background: var(--blue);
  }

  footer {
    border-top: 1px solid var(--rule);
    background: var(--bar);
  }
  .notice {
    background: var(--linked);
  }
  .notice .buttons {
    flex: 1 1 70px;
    flex-wrap: nowrap;
    overflow-x: auto;
  }
  .status {
    display: flex;
    gap: 16px;
    height: 24px;
    padding: 0 12px;
    font-size: 12px;
    font-variant-numeric: tabular-nums;
    line-height: 24px;
    white-space: nowrap;
  }
  .status .link:disabled {
    color: var(--muted);
    opacity: 0.6;
    text-decoration: none;
    cursor: default;
  }
  .explanation {
    flex: 1;
  }
  .explanation,
  .outcome {
    overflow: hidden;
    text-overflow: ellipsis;
  }

  .narrow {
    --code-size: 11.5px;
  }
  .narrow.expanded > :not(.results) {
    display: none;
  }
  /* The tab above already names a listing, and its figures need the room. */
  .narrow .caption h2 {
    display: none;
  }
  .narrow .dock {
    height: 38px;
  }
  .dock [role="tablist"] {
    flex: 1;
    padding-right: 24px;
    scroll-padding: 0 24px;
    mask: linear-gradient(to left, transparent, black 24px);
  }
  @media (max-width: 1100px) {
    header {
      flex-wrap: wrap;
      column-gap: 8px;
    }
    .settings {
      flex: 1 0 100%;
      order: 1;
    }
  }
  @media (max-width: 600px) {
    header {
      padding-inline: 8px;
    }
    header,
    .extras {
      column-gap: 5px;
    }
    h1 {
      font-size: 14px;
    }
    .extras select {
      width: 68px;
    }
    .settings,
    .status {
      column-gap: 10px;
    }
    .settings label span {
      font-size: 12px;
    }
  }
`;
