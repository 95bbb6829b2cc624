// What the tables of prices share.

import { css } from "lit";

export const priceStyles = css`
  table {
    margin-top: 0;
  }
  th,
  td {
    padding: 0 16px 0 0;
    line-height: 24px;
  }
  tbody th {
    color: var(--text);
  }
  tbody tr + tr > * {
    border-top: 1px solid color-mix(in srgb, var(--rule) 45%, transparent);
  }
  .number {
    text-align: end;
  }
  .reason {
    min-width: 200px;
    line-height: 1.4;
    white-space: normal;
  }
  td .link + .link {
    margin-left: 10px;
  }
  p {
    max-width: 90ch;
    margin: 0;
    font-size: 12px;
  }
`;
