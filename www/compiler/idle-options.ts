// Finds the options that changed nothing in a session's result.

import type { ReactiveController, ReactiveControllerHost } from "lit";
import type { IdleOption, Request } from "../../pkg/shaderlens.js";
import { background } from "./client.ts";
import type { Session } from "./session.ts";

/** It takes a compile for each option, so it waits for a pause in the typing. */
const PAUSE_MILLISECONDS = 400;

export class IdleOptions implements ReactiveController {
  /** They may be of an earlier result. */
  last: IdleOption[] | undefined;

  #host: ReactiveControllerHost;
  #session: Session;
  #isWanted: () => boolean;
  #asked: Request | undefined;
  #answered: Request | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** They are looked for only while `isWanted`, since that costs many times what the compile did. */
  constructor(host: ReactiveControllerHost, session: Session, isWanted: () => boolean) {
    this.#isWanted = isWanted;
    this.#host = host;
    this.#session = session;
    host.addController(this);
  }

  /** There are none until those of the shown result have been found. */
  get current(): IdleOption[] | undefined {
    return this.#answered === this.#session.shownRequest ? this.last : undefined;
  }

  hostUpdate(): void {
    const request = this.#session.shownRequest;
    if (request === this.#asked || !this.#isWanted()) return;
    this.#asked = request;
    clearTimeout(this.#timer);
    if (request) this.#timer = setTimeout(() => this.#find(request), PAUSE_MILLISECONDS);
  }

  async #find(request: Request): Promise<void> {
    // If the call fails or is superseded, there is only no remark.
    const options = await background.call(this, "idleOptions", request).catch(() => undefined);
    if (!options) return;
    this.last = options;
    this.#answered = request;
    this.#host.requestUpdate();
  }
}
