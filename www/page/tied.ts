// A value that describes something, and so must not outlive it.

import type { ReactiveControllerHost } from "lit";

export class Tied<Value> {
  #host: ReactiveControllerHost;
  #subject: () => unknown[];
  #held: { value: Value; subject: unknown[] } | undefined;

  /** `subject` gives what the value is about. Once any part of that changes, there is no value. */
  constructor(host: ReactiveControllerHost, subject: () => unknown[]) {
    this.#host = host;
    this.#subject = subject;
  }

  get value(): Value | undefined {
    const held = this.#held;
    return held && this.#subject().every((part, at) => part === held.subject[at]) ? held.value : undefined;
  }

  set(value: Value | undefined): void {
    this.#held = value === undefined ? undefined : { value, subject: this.#subject() };
    this.#host.requestUpdate();
  }
}
