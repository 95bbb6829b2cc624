// A dialog along the left edge, which leaves the results in sight.

import { css } from "lit";

export const drawerStyles = css`
  dialog {
    width: min(460px, 100vw);
    max-width: none;
    height: 100%;
    max-height: none;
    margin: 0 auto 0 0;
    padding: 0 12px 12px;
    border-width: 0 1px 0 0;
    border-radius: 0;
    scroll-padding-top: 48px;
  }
  dialog::backdrop {
    background: none;
  }
  .top,
  .row {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 6px;
  }
  .top {
    position: sticky;
    top: 0;
    padding: 8px 0;
    background: var(--surface);
  }
  h2 {
    margin: 12px 0 4px;
    padding-bottom: 2px;
    border-bottom: 1px solid var(--rule);
  }
`;
