// A workspace in a URL fragment: `#v1.` and then its JSON, deflated, in base64url.

import { fromBase64, toBase64 } from "./base64.ts";
import { parseWorkspace, VERSION, type Workspace } from "./format.ts";

export const LARGEST_WORKSPACE = 16 * 2 ** 20;
/** Firefox opens no address of more than 2²⁰ characters, and Chrome none of more than 2²¹. This leaves room for the site's. */
const LONGEST_LINK = 1_000_000;

/** Its message is for the user. */
export class LinkError extends Error {}

/** Rejects with a `LinkError` if the link would not open. */
export async function encodeLink(workspace: Workspace): Promise<string> {
  const tooLarge = new LinkError("This workspace is too large for a link.");
  const json = new Blob([JSON.stringify(workspace)]);
  if (json.size > LARGEST_WORKSPACE) throw tooLarge;
  const packed = json.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = toBase64(bytes);
  if (base64.length > LONGEST_LINK) throw tooLarge;
  return `#v${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

function limited(): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > LARGEST_WORKSPACE) throw new LinkError("This link holds more than the limit of 16 MiB.");
      controller.enqueue(chunk);
    },
  });
}

/** Rejects with a `LinkError`, and with nothing else. */
export async function decodeLink(fragment: string): Promise<Workspace> {
  const [, version, payload = ""] = /^#v(\d+)\.(.*)$/s.exec(fragment) ?? [];
  if (Number(version) > VERSION) throw new LinkError("This link was made by a newer Shaderlens than this one.");
  try {
    const base64 = payload.replaceAll("-", "+").replaceAll("_", "/");
    const bytes = fromBase64(base64);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limited());
    const reader = stream.getReader();
    const chunks: BlobPart[] = [];
    for (let read = await reader.read(); !read.done; read = await reader.read()) chunks.push(read.value.slice());
    return parseWorkspace(JSON.parse(await new Blob(chunks).text()));
  } catch (error) {
    if (error instanceof LinkError) throw error;
    throw new LinkError("This link is damaged: part of it may have been cut off or changed.");
  }
}
