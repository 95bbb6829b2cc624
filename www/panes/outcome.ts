// What a pane shows while, and after, it asks the compiler for something.

import { type Task, TaskStatus } from "@lit/task";
import { html, type TemplateResult } from "lit";
import type { Verdict, Verified } from "../../pkg/shaderlens.js";
import { failure } from "../compiler/session.ts";
import { empty, prose } from "../components/controls.ts";
import "../components/diagnostics.ts";

/** The last answer stays in sight until the next has come, dimmed if that takes a while. The last failure does not. */
export function outcome<Args extends readonly unknown[], Value>(
  task: Task<Args, Value>,
  show: (value: NonNullable<Value>) => unknown,
): unknown {
  if (task.status === TaskStatus.ERROR)
    return html`<lens-diagnostics .diagnostics=${[failure(task.error)]}></lens-diagnostics>`;
  if (task.value == null) return empty("Working…");
  return html`<div class="answer" aria-busy=${task.status === TaskStatus.PENDING}>${show(task.value)}</div>`;
}

const VERDICTS: Record<Verdict, [words: string, style: string]> = {
  same: ["Same results", "better"],
  inconclusive: ["Inconclusive", "warning"],
  differs: ["Results differ", "worse"],
};

export function verdicts({ stages, diagnostics }: Verified): TemplateResult[] {
  if (stages.length === 0)
    return [html`<div class="muted">${prose(diagnostics[0]?.message ?? "No stage is in both.")}</div>`];
  return stages.map(({ stage, verdict, detail, pass }) => {
    const [words, style] = VERDICTS[verdict];
    const where = `${stages.length > 1 ? `${stage}: ` : ""}${pass ? `after \`${pass}\`, ` : ""}`;
    return html`<div><b class=${style}>${words}</b> <span class="muted">${prose(where + detail)}</span></div>`;
  });
}
