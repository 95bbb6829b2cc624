// What the panes of byte maps share.

import { css } from "lit";

export const maps = css`
  .maps {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(100%, 420px), 1fr));
    column-gap: 24px;
  }
  .heading {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    justify-content: space-between;
    column-gap: 12px;
    max-width: 760px;
  }
  .copy {
    display: inline-flex;
    align-items: baseline;
    gap: 2px;
    font-size: 12px;
  }
  .copy button {
    min-width: 24px;
    padding: 0 5px;
    text-align: center;
  }
  td button {
    min-height: 24px;
  }
  td {
    padding-block: 0;
    line-height: 24px;
  }
  .why {
    display: block;
    min-width: 120px;
    padding-block: 4px;
    line-height: 1.3;
    white-space: normal;
  }
`;
