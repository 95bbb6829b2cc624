// Properties of the link format, checked without a browser.

import { deflateSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { createWorkspace } from "../../www/workspace/format.ts";
import { decodeLink, encodeLink, LARGEST_WORKSPACE, LinkError } from "../../www/workspace/link.ts";

function seeded(state) {
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % bound;
  };
}

function randomWorkspace(random) {
  const text = () => String.fromCharCode(...Array.from({ length: random(60) }, () => random(random(4) ? 128 : 65536)));
  const files = Array.from({ length: 1 + random(3) }, () => ({ name: text(), text: text() }));
  return createWorkspace({
    files,
    active: random(4),
    options: { [`o${text()}`]: random(9) },
    varyings: text(),
    pinned: random(2) ? { files } : null,
  });
}

const linkOf = (text) => `#v1.${deflateSync(text).toString("base64url")}`;

test("any workspace comes back from its link", async () => {
  const random = seeded(1);
  for (let round = 0; round < 200; round++) {
    const workspace = randomWorkspace(random);
    const link = await encodeLink(workspace);
    expect(link).toMatch(/^#v1\.[\w-]+$/);
    expect(await decodeLink(link)).toEqual(workspace);
  }
});

test("a damaged link gives the workspace or a message, and never another workspace", async () => {
  const random = seeded(2);
  for (let round = 0; round < 600; round++) {
    const workspace = randomWorkspace(random);
    const link = await encodeLink(workspace);
    const at = 4 + random(link.length - 4);
    const damaged =
      link.slice(0, at) +
      ["", String.fromCharCode(32 + random(95)) + link.slice(at + 1), link.slice(at + 1)][random(3)];
    const outcome = await decodeLink(damaged).catch((error) => error);
    if (!(outcome instanceof LinkError)) expect(outcome).toEqual(workspace);
  }
});

test("a sound link that holds no workspace gives a message", async () => {
  const random = seeded(3);
  for (const field of Object.keys(randomWorkspace(random))) {
    const text = JSON.stringify({ ...randomWorkspace(random), [field]: [[]] });
    await expect(decodeLink(linkOf(text)), field).rejects.toThrow(/damaged/);
  }
  for (const text of ["", "null", '{"version":1,"files":[]}', "[".repeat(1e5)]) {
    await expect(decodeLink(linkOf(text))).rejects.toThrow(/damaged/);
  }
});

test("no link is made that unpacks past the limit", async () => {
  const files = [{ name: "a.vert", text: " ".repeat(LARGEST_WORKSPACE) }];
  await expect(encodeLink(createWorkspace({ files }))).rejects.toThrow("too large for a link");
});

test("a link that unpacks past the limit names it", async () => {
  await expect(decodeLink(linkOf(Buffer.alloc(4 * LARGEST_WORKSPACE, " ")))).rejects.toThrow("limit of 16 MiB");
});
