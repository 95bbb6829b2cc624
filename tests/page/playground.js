// The built site, opened from a sub-path, with names for its parts.

import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { serveSite } from "../../scripts/lib/site.js";
import { createWorkspace } from "../../www/workspace/format.ts";
import { encodeLink } from "../../www/workspace/link.ts";

/** axe's findings in a page, or in the part of it that an axe selector gives. */
export async function violations(page, { within, rules } = {}) {
  // Describing each element that passes takes longer than checking it.
  const options = { resultTypes: ["violations"], ...(rules && { runOnly: rules }) };
  const axe = new AxeBuilder({ page }).options(options).setLegacyMode();
  const found = await (within ? axe.include(within) : axe).analyze();
  return found.violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

export class Playground {
  constructor(page) {
    this.page = page;
    this.source = page.getByRole("textbox", { name: /^(GLSL|WGSL)$/ });
    this.ir = this.pane("IR");
    this.assembly = this.pane("Assembly");
    this.xfb = this.pane("Transform feedback");
    this.diagnostics = this.pane("Source").getByRole("list", { name: "Diagnostics" });
    this.status = page.getByTestId("status");
    this.notice = page.getByRole("alert");
  }

  pane(name) {
    return this.page.getByRole("region", { name, exact: true });
  }

  tab(name) {
    return this.page.getByRole("tab", { name, exact: true });
  }

  button(name, within = this.page) {
    return within.getByRole("button", { name, exact: typeof name === "string" });
  }

  option(name) {
    return this.page.locator("lens-option-bar").getByLabel(name, { exact: true });
  }

  /** Waits until the panes show the result of the last edit. */
  async settle() {
    await expect(this.page.locator("main")).toHaveAttribute("aria-busy", "false");
    await expect(this.status).toContainText(/Compiled in|error/);
  }

  /** Gets to a control by the Tab key alone, backwards if it comes before the focus, and presses a key on it. */
  async press(control, key = "Enter") {
    const target = await control.elementHandle();
    const nextKeys = (target) => {
      let focused = document.activeElement;
      while (focused.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
      if (focused === target) return [];
      const hostsOf = (node) => (node ? [...hostsOf(node.getRootNode().host), node] : []);
      const from = hostsOf(focused);
      const to = hostsOf(target);
      const depth = from.findIndex((node, at) => node !== to[at]);
      const isBefore = to[depth] && from[depth].compareDocumentPosition(to[depth]) & Node.DOCUMENT_POSITION_PRECEDING;
      return [...(focused.matches(".cm-content") ? ["Escape"] : []), isBefore ? "Shift+Tab" : "Tab"];
    };
    for (let presses = 0, keys = await target.evaluate(nextKeys); keys.length > 0; presses++) {
      expect(presses, `the Tab key never gets to ${control}`).toBeLessThan(150);
      for (const each of keys) await this.page.keyboard.press(each);
      keys = await target.evaluate(nextKeys);
    }
    await this.page.keyboard.press(key);
  }

  /** Replaces a field's text, by keyboard. A line break at its end is Enter. */
  async enter(field, text) {
    await this.press(field, "ControlOrMeta+a");
    // Each key would be a compile or a run of its own.
    await this.page.keyboard.insertText(text.replace(/\n$/, ""));
    if (text.endsWith("\n")) await this.page.keyboard.press("Enter");
  }

  async show(name) {
    await this.tab(name).click();
    return this.pane(name);
  }

  async showByKeyboard(name) {
    const tabs = this.page.getByRole("tablist", { name: "Panes" });
    const names = await tabs.getByRole("tab").allTextContents();
    const selected = tabs.getByRole("tab", { selected: true });
    const distance = names.indexOf(name) - names.indexOf(await selected.textContent());
    await this.press(selected, "Shift");
    for (let step = 0; step < Math.abs(distance); step++)
      await this.page.keyboard.press(distance < 0 ? "ArrowLeft" : "ArrowRight");
    return this.pane(name);
  }

  /** Opens an example or saved work. */
  async open(title) {
    await this.button("Open…").click();
    await this.page.getByRole("dialog").getByRole("button", { name: title }).first().click();
    await this.settle();
  }

  async openByKeyboard(title) {
    await this.press(this.button("Open…"));
    await this.enter(this.page.getByRole("searchbox", { name: "Search examples" }), title);
    await this.press(this.page.getByRole("dialog").getByRole("button", { name: title }).first());
    await this.settle();
  }

  /** Follows a link to a workspace, which does not load the page again. */
  async load(init) {
    const link = await encodeLink(createWorkspace(init));
    await this.page.evaluate((hash) => Object.assign(location, { hash }) && null, link);
    await this.page.waitForFunction(() => location.hash === "");
    await this.settle();
  }

  /** Runs axe on a pane, or else on the whole page, once all its answers have come. */
  async checkAccessibility(pane, rules) {
    await expect(this.page.getByText(/Working…|Verifying…/)).toHaveCount(0);
    await expect(this.page.locator("[aria-busy=true]")).toHaveCount(0);
    const label = await pane?.getAttribute("aria-label");
    const within = pane && { fromShadowDom: ["lens-playground", `section[aria-label="${label}"]`] };
    expect.soft(await violations(this.page, { within, rules }), label).toEqual([]);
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

  async drop(target, files) {
    await target.evaluate(
      (element, files) => {
        const dataTransfer = new DataTransfer();
        for (const { name, type, bytes } of files)
          dataTransfer.items.add(new File([new Uint8Array(bytes)], name, { type }));
        element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, composed: true, cancelable: true }));
      },
      files.map(({ buffer, ...file }) => ({ ...file, bytes: [...buffer] })),
    );
  }

  async pick(label, choice) {
    await this.page.getByRole("combobox", { name: label, exact: true }).selectOption(choice);
    await this.settle();
  }

  /** All of a pane's last listing, of which only the part in sight is in the document. */
  async text(pane) {
    await this.settle();
    return pane
      .locator("lens-listing")
      .last()
      .evaluate((listing) => listing.view.state.doc.toString());
  }

  workspace() {
    return this.page.locator("lens-playground").evaluate((playground) => playground.workspace);
  }

  /** Keeps every call, or those of one method, from reaching the compiler. Gives the function that lets them through. */
  async holdCompiler(method) {
    const release = await this.page.evaluateHandle((method) => {
      const { postMessage } = Worker.prototype;
      window.heldCalls = [];
      Worker.prototype.postMessage = function (call) {
        if (method && call.method !== method) postMessage.call(this, call);
        else window.heldCalls.push(() => postMessage.call(this, call));
      };
      return () => {
        Worker.prototype.postMessage = postMessage;
        for (const send of window.heldCalls) send();
      };
    }, method);
    return () => release.evaluate((release) => release());
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** The preview's colour at each of some places, counted from its lower left corner. */
  pixels(places) {
    return this.page.locator("lens-canvas .picture canvas").evaluate((canvas, places) => {
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      copy.drawImage(canvas, 0, 0);
      return places.map(([x, y]) => [...copy.getImageData(x, canvas.height - 1 - y, 1, 1).data.slice(0, 3)]);
    }, places);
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
  lens: async ({ page, context, site }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(site) && !url.startsWith("blob:")) faults.push(`asked for ${url}`);
    });
    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.goto(site);
    const lens = new Playground(page);
    await lens.settle();
    await use(lens);
    expect(faults).toEqual([]);
  },
});
