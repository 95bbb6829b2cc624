// A value that describes something, and so must not outlive it.

import type { ReactiveControllerHost } from "lit";

export class ScopedValue<Value> {
  #host: ReactiveControllerHost;
  #scope: () => unknown[];
  #current: { value: Value; scope: unknown[] } | undefined;

  /** `scope` gives what the value is about. Once any part of that changes, there is no value. */
  constructor(host: ReactiveControllerHost, scope: () => unknown[]) {
    this.#host = host;
    this.#scope = scope;
  }

  get value(): Value | undefined {
    const current = this.#current;
    return current && this.#scope().every((part, at) => part === current.scope[at]) ? current.value : undefined;
  }

  set(value: Value | undefined): void {
    this.#current = value === undefined ? undefined : { value, scope: this.#scope() };
    this.#host.requestUpdate();
  }
}
