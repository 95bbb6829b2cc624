// How `<shader-lens>` looks. It inherits no style from the page around it.

import { css } from "lit";
import { controls, tokens } from "../styles.ts";

export const viewStyles = [
  css`
    :host {
      all: initial;
    }
  `,
  tokens,
  controls,
  css`
    :host {
      --caption-height: 28px;
      --caption-background: var(--bar);
      display: block;
      overflow: hidden;
      border: 1px solid var(--rule);
      border-radius: 6px;
      container-type: inline-size;
      direction: ltr;
      isolation: isolate;
    }
    .frame,
    .panes,
    .pane {
      display: flex;
      flex: 1;
      flex-direction: column;
      min-width: 0;
      min-height: 0;
    }
    .frame {
      flex: none;
      height: 320px;
    }
    .panes {
      flex-direction: row;
    }
    .pane + .pane {
      border-left: 1px solid var(--rule);
    }
    .caption {
      height: 28px;
      background: var(--bar);
    }
    .toolbar {
      gap: 0 12px;
      padding: 2px 12px;
      border-top: 1px solid var(--rule);
      background: var(--bar);
    }
    a {
      font-size: 12px;
      line-height: 24px;
    }
    .stale lens-listing {
      filter: grayscale(1);
    }
    @container (max-width: 560px) {
      .frame {
        height: 440px;
      }
      .panes {
        flex-direction: column;
      }
      .pane + .pane {
        border-top: 1px solid var(--rule);
        border-left: 0;
      }
    }
  `,
];
