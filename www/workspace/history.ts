// The states that one workspace has been through, for Undo and Redo.

import type { Workspace } from "./format.ts";

const MOST_STEPS = 500;
/** Keystrokes in one place are one step, until a pause this long. */
const PAUSE_MILLISECONDS = 2000;

export class History {
  #past: Workspace[] = [];
  #future: Workspace[] = [];
  #lastKeystroke: { place: string; time: number } | undefined;

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  /** Keeps the state from before a change. `typingIn` names the place, if the change was a keystroke. */
  record(before: Workspace, typingIn?: string): void {
    const time = performance.now();
    const last = this.#lastKeystroke;
    const continuesStep = last !== undefined && last.place === typingIn && time - last.time < PAUSE_MILLISECONDS;
    if (!continuesStep) this.#past.push(before);
    if (this.#past.length > MOST_STEPS) this.#past.shift();
    this.#future = [];
    this.#lastKeystroke = typingIn === undefined ? undefined : { place: typingIn, time };
  }

  undo(present: Workspace): Workspace | undefined {
    return this.#move(present, this.#past, this.#future);
  }

  redo(present: Workspace): Workspace | undefined {
    return this.#move(present, this.#future, this.#past);
  }

  /** The name that the file at an index had when it last held this text. */
  nameOf(index: number, text: string): string | undefined {
    return this.#past.findLast(({ files }) => files[index]?.text === text)?.files[index]?.name;
  }

  #move(present: Workspace, from: Workspace[], to: Workspace[]): Workspace | undefined {
    const state = from.pop();
    if (state) to.push(present);
    this.#lastKeystroke = undefined;
    return state;
  }
}
