// The page for an iframe. Its fragment is a share link's, and its query holds attributes of the element.

import "../embed.ts";
import { decodeLink } from "../workspace/link.ts";
import { setAttributes } from "./fences.ts";
import { attributesOf, filesOf } from "./markup.ts";

async function show(): Promise<void> {
  try {
    const workspace = await decodeLink(location.hash);
    const element = document.createElement("shader-lens");
    setAttributes(element, [
      ["height", "calc(100vh - 2px)"],
      ...attributesOf(workspace),
      ...new URLSearchParams(location.search),
    ]);
    for (const { name, text, base64 } of filesOf(workspace)) {
      const block = element.appendChild(document.createElement("pre"));
      block.dataset.name = name;
      if (base64 !== undefined) block.dataset.base64 = base64;
      block.textContent = text;
    }
    document.body.replaceChildren(element);
  } catch (error) {
    document.body.replaceChildren((error as Error).message);
  }
}

addEventListener("hashchange", show);
show();
