// What the panes that ask the compiler about the program share: the rule for when an answer is about the present text.

import { type Task, TaskStatus } from "@lit/task";
import { LitElement } from "lit";
import { property } from "lit/decorators.js";
import type { Request, Stage, TargetInfo } from "../../pkg/shaderlens.js";

export abstract class ProgramPane extends LitElement {
  /** Of the last compile that had outputs. */
  @property({ attribute: false }) request: Request | undefined;
  /** That of `request`, for the panes that show or run machine code. */
  @property({ attribute: false }) target: TargetInfo | undefined;
  @property({ attribute: false }) stage: Stage | undefined;
  /** The user has changed the program since `request`: it is being compiled, or has errors. */
  @property({ type: Boolean }) outdated = false;

  /**
   * A task's answer, if it is about the program and the inputs as they are now. Whatever makes a claim, such as a
   * verdict, an error or a download, comes from here. An earlier listing may stay in sight, marked.
   */
  protected current<Args extends readonly unknown[], Value>(task: Task<Args, Value>): Value | undefined {
    return !this.outdated && task.status === TaskStatus.COMPLETE ? task.value : undefined;
  }
}
