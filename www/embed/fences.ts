// Turns the code blocks whose first line is `// shaderlens`, with any attributes after it, into elements.

import { ShaderLens } from "./element.ts";

const MARK = /^\s*\/\/ *shaderlens\b:?(.*)\n/;

/** Sets those that the element has. An address is taken only from the page's own markup. */
export function setAttributes(element: Element, attributes: Iterable<[string, string]>): void {
  for (const [name, value] of attributes) {
    if (ShaderLens.observedAttributes.includes(name) && name !== "src" && name !== "playground")
      element.setAttribute(name, value);
  }
}

function upgradeFences(): void {
  for (const block of document.querySelectorAll("pre:not(shader-lens *)")) {
    const text = (block.querySelector("code") ?? block).textContent ?? "";
    const [mark, attributes = ""] = MARK.exec(text) ?? [];
    if (!mark) continue;
    const element = new ShaderLens();
    const pairs = [...attributes.matchAll(/([\w-]+)(?:=(?:"([^"]*)"|(\S+)))?/g)];
    setAttributes(
      element,
      pairs.map(([, name = "", quoted, bare]) => [name, quoted ?? bare ?? ""]),
    );
    element.source = text.slice(mark.length);
    // Pygments puts the numbers of the lines beside the block, in a table.
    const whole = block.closest(".highlighttable") ?? block;
    whole.replaceWith(element);
    element.append(block);
  }
}

/** A site may swap in its next page without loading it, as Material for MkDocs does. */
export function watchFences(): void {
  const holdsBlock = (node: Node): boolean =>
    node instanceof Element && (node.matches("pre") || !!node.querySelector("pre"));
  const changes = new MutationObserver((records) => {
    // A block that is still being parsed has only the start of its text.
    if (document.readyState === "loading") return;
    if (records.some(({ addedNodes }) => [...addedNodes].some(holdsBlock))) upgradeFences();
  });
  changes.observe(document, { childList: true, subtree: true });
  document.addEventListener("DOMContentLoaded", upgradeFences);
  upgradeFences();
}
