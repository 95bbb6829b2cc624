// What a first visit shows. It is apart from the gallery, which is downloaded only when it is opened.

import text from "./examples/particles.vert?raw";
import type { WorkspaceInit } from "./workspace/format.ts";

export const OPENING: WorkspaceInit = { files: [{ name: "particles.vert", text }] };
