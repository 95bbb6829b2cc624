// A file that the user has given, as a source.

import { toBase64 } from "./base64.ts";
import { SPIRV_NAME } from "./files.ts";
import type { SourceFile } from "./format.ts";

const LARGEST_FILE = 8 * 2 ** 20;
/** The first word of a module, in either byte order. */
const SPIRV_MAGIC = [0x07230203, 0x03022307];

/** Rejects with a message for the user. */
export async function readFile(file: File): Promise<SourceFile> {
  if (file.size > LARGEST_FILE) throw new Error(`${file.name} is larger than the limit of 8 MiB.`);
  const buffer = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} could not be read.`);
  });
  const isNamedSpirv = SPIRV_NAME.test(file.name);
  const startsAsSpirv = buffer.byteLength >= 4 && SPIRV_MAGIC.includes(new DataView(buffer).getUint32(0));
  if (!isNamedSpirv && !startsAsSpirv) return readText(file);
  // The command line knows a module only by its extension.
  const name = isNamedSpirv ? file.name : `${file.name}.spv`;
  return { name, text: "", base64: toBase64(new Uint8Array(buffer)) };
}

/** Decodes as the command line does: UTF-8, unless a byte order mark says UTF-16. */
function readText(file: File): Promise<SourceFile> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.onload = () => {
      const text = String(reader.result);
      if (text.includes("\0")) reject(new Error(`${file.name} is not a text file.`));
      else resolve({ name: file.name, text });
    };
    // This is the Encoding Standard's "decode". `file.text()` ignores a UTF-16 mark, and with no encoding named here
    // the reader would follow the file's media type.
    reader.readAsText(file, "utf-8");
  });
}
