// What a pane shows while, and after, it asks the compiler for something.

import { type Task, TaskStatus } from "@lit/task";
import { html } from "lit";
import { empty } from "../components/controls.ts";
import { diagnosticOf } from "../errors.ts";
import "../components/diagnostics.ts";

/** The last answer stays in sight until the next has come, dimmed if that takes a while. The last failure does not. */
export function taskView<Args extends readonly unknown[], Value>(
  task: Task<Args, Value>,
  show: (value: NonNullable<Value>) => unknown,
): unknown {
  if (task.status === TaskStatus.ERROR)
    return html`<lens-diagnostics .diagnostics=${[diagnosticOf(task.error)]}></lens-diagnostics>`;
  if (task.value == null) return empty("Working…");
  return html`<div class="answer" aria-busy=${task.status === TaskStatus.PENDING}>${show(task.value)}</div>`;
}
