// The built site, opened from a sub-path, with names for its parts.

import { test as base, expect } from "@playwright/test";
import { serveSite } from "../../scripts/lib/site.js";

class Playground {
  constructor(page) {
    this.page = page;
    this.source = page.getByRole("textbox", { name: "GLSL" });
    this.ir = page.getByRole("region", { name: "IR", exact: true });
    this.assembly = page.getByRole("region", { name: "Assembly" });
    this.xfb = page.getByRole("region", { name: "Transform feedback" });
    this.diagnostics = page.getByRole("list", { name: "Diagnostics" });
    this.status = page.getByTestId("status");
  }

  /** Waits until the panes show the result of the last edit. */
  async settle() {
    await expect(this.page.getByRole("main")).toHaveAttribute("aria-busy", "false");
  }

  async type(text) {
    await this.source.press("ControlOrMeta+a");
    await this.page.keyboard.type(text);
    await this.settle();
  }

  async paste(text) {
    await this.source.press("ControlOrMeta+a");
    await this.source.evaluate((editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, text);
    await this.settle();
  }

  async pick(label, choice) {
    await this.page.getByRole("combobox", { name: label }).selectOption(choice);
    await this.settle();
  }

  /** All of a listing, of which only the part in sight is in the document. */
  async text(pane) {
    await this.settle();
    return pane.locator("lens-listing").evaluate((listing) => listing.view.state.doc.toString());
  }
}

export const test = base.extend({
  site: [
    async ({ browserName: _ }, use) => {
      const site = await serveSite();
      await use(site.url);
      await site.close();
    },
    { scope: "worker" },
  ],
  lens: async ({ page, site }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url().startsWith(site) || faults.push(`asked for ${request.url()}`));
    await page.goto(site);
    const lens = new Playground(page);
    await expect(lens.status).toContainText(/Compiled in|error/);
    await use(lens);
    expect(faults).toEqual([]);
  },
});
