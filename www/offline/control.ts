// The button that stores the whole playground for use offline.

import { css, html, LitElement, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { messageOf } from "../errors.ts";
import { emit } from "../events.ts";
import { controls } from "../styles.ts";
import { missingFiles, storeFile, storeUsedFiles } from "./client.ts";

const LABEL = "Make everything available offline";
const SHORT_LABEL = "Keep offline";

@customElement("lens-offline")
export class OfflineControl extends LitElement {
  static override styles = [
    controls,
    css`
      button {
        display: block;
      }
    `,
  ];

  /** There is little room. */
  @property({ type: Boolean }) compact = false;
  @state() private isComplete = false;
  /** While files are being stored. */
  @state() private progress: string | undefined;

  override async firstUpdated(): Promise<void> {
    try {
      await storeUsedFiles();
      this.isComplete = (await missingFiles()).length === 0;
    } catch (error) {
      // The user has asked for nothing yet. The button says what is wrong when it is pressed.
      console.warn(error);
    }
  }

  async #storeEverything(): Promise<void> {
    if (this.progress) return;
    this.progress = "Downloading…";
    try {
      const missing = await missingFiles();
      for (const [index, url] of missing.entries()) {
        this.progress = `Downloading ${index + 1} of ${missing.length}…`;
        await storeFile(url);
      }
      this.isComplete = true;
      emit(this, "lens-notice", { text: "The whole playground now works offline. The manual needs the network." });
    } catch (error) {
      this.isComplete = false;
      emit(this, "lens-notice", { text: `Not everything is available offline: ${messageOf(error)}.` });
    }
    this.progress = undefined;
  }

  /** It stays one button throughout, so that it keeps the focus. Pressing it again checks again. */
  override render(): TemplateResult {
    const offer = this.compact ? SHORT_LABEL : LABEL;
    const text = this.progress ?? (this.isComplete ? "Available offline" : offer);
    const style = this.progress || this.isComplete ? "muted" : "";
    return html`<button class="link ${style}" title=${LABEL} @click=${this.#storeEverything}>${text}</button>`;
  }
}
