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

export function upgradeFences(): void {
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
    block.replaceWith(element);
    element.append(block);
  }
}
