// Offers to shrink a shader that the compiler gets wrong, and shows what is left for a bug report.

import { css, html, LitElement, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Request } from "../../pkg/shaderlens.js";
import { reductions, textFiles } from "../compiler/reduce.ts";
import { messageOf } from "../errors.ts";
import { controls } from "../styles.ts";
import { action, copy } from "./controls.ts";

function report(request: Request): string {
  const files = textFiles(request).filter(({ text }) => text.trim());
  return files.map(({ name, text }) => `// ${name}\n${text.trim()}\n`).join("\n");
}

@customElement("lens-reducer")
export class Reducer extends LitElement {
  static override styles = [
    controls,
    css`
      :host {
        display: block;
        flex: none;
        padding: 4px 12px 8px;
        background: var(--bar);
      }
      div {
        display: flex;
        flex-wrap: wrap;
        align-items: center;
        gap: 8px;
      }
      pre {
        overflow: auto;
        max-height: 14vh;
        margin: 8px 0 0;
        padding: 4px 8px;
        border: 1px solid var(--rule);
        font: var(--code-size) / 1.5 var(--code-font);
        user-select: text;
      }
    `,
  ];

  @property({ attribute: false }) request: Request | undefined;
  @state() private smallest: Request | undefined;
  @state() private status = "";
  @state() private running: AbortController | undefined;

  override willUpdate(changed: PropertyValues): void {
    if (!changed.has("request")) return;
    this.running?.abort();
    this.smallest = undefined;
    this.status = "";
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.running?.abort();
  }

  async #reduce(request: Request): Promise<void> {
    this.running = new AbortController();
    const { signal } = this.running;
    this.status = "Reducing…";
    let outcome = "The fault did not come again.";
    try {
      for await (const smaller of reductions(request, signal)) {
        if (signal.aborted) break;
        this.smallest = smaller;
        outcome = "This is the smallest shader found with that fault.";
      }
    } catch (error) {
      outcome = messageOf(error);
    }
    if (signal.aborted) outcome = "It was stopped, so a smaller shader may have the same fault.";
    this.running = undefined;
    if (request === this.request) this.status = outcome;
  }

  override render(): TemplateResult | typeof nothing {
    const { request, running, smallest } = this;
    if (!request || textFiles(request).length === 0) return nothing;
    const text = smallest && report(smallest);
    const startOrStop = (): unknown => (running ? running.abort() : this.#reduce(request));
    return html`<div>
        ${action(running ? "Stop" : "Reduce", startOrStop)}
        ${text ? action("Copy", () => copy(this, "the reduced shader", text)) : nothing}
        <span class="muted" role="status">${this.status || "This is the compiler's fault. Shrink the shader for a bug report."}</span>
      </div>
      ${text ? html`<pre role="group" aria-label="Reduced shader" tabindex="0">${text}</pre>` : nothing}`;
  }
}
