// Gives a workspace away: as a link, or as a file if no browser would open a link so long.

import { copyText, download } from "../components/controls.ts";
import type { Notice } from "../events.ts";
import { ARCHIVE_NAME, writeArchive } from "../workspace/archive.ts";
import type { Workspace } from "../workspace/format.ts";
import { encodeLink, LinkError } from "../workspace/link.ts";

export async function share(workspace: Workspace): Promise<Notice> {
  try {
    const link = new URL(await encodeLink(workspace), location.href).href;
    return { text: await copyText("a link that holds this whole workspace", link), link };
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    return {
      text: `${error.message} Send it as a file, which Open… takes.`,
      actions: [{ label: "Download the workspace", act: () => download(ARCHIVE_NAME, writeArchive(workspace)) }],
    };
  }
}
