// Every output as a file, the command line that makes it, and the code that embeds the workspace.

import { Task } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Compiled, Diagnostic, Emit, OptionInfo, Stage } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { action, type Content, copy, download, picker } from "../components/controls.ts";
import { dialectName } from "../components/setting-pickers.ts";
import "../components/listing.ts";
import { type EmbedChoices, elementMarkup, iframeMarkup, usualChoices } from "../embed/markup.ts";
import { messageOf } from "../errors.ts";
import { emit } from "../events.ts";
import type { Language } from "../languages/listings.ts";
import { controls, pane } from "../styles.ts";
import { fromBase64 } from "../workspace/base64.ts";
import { commandLine } from "../workspace/command-line.ts";
import { createWorkspace, programOf, type SourceFile, type Workspace } from "../workspace/format.ts";
import { encodeLink } from "../workspace/link.ts";
import { toRequest } from "../workspace/request.ts";
import { embedChoices } from "./embed-choices.ts";
import { ProgramPane } from "./program-pane.ts";
import { taskView } from "./task-view.ts";

type Kind = Exclude<Emit, "trace"> | "xfb" | "layout";

const OUTPUTS: Record<Kind, { label: string; extension: string; language: Language }> = {
  glsl: { label: "GLSL", extension: "glsl", language: "glsl" },
  wgsl: { label: "WGSL", extension: "wgsl", language: "wgsl" },
  msl: { label: "MSL", extension: "metal", language: "glsl" },
  hlsl: { label: "HLSL", extension: "hlsl", language: "glsl" },
  spirv: { label: "SPIR-V", extension: "spv", language: "plain" },
  ir: { label: "IR", extension: "ir", language: "ir" },
  asm: { label: "Assembly", extension: "s", language: "assembly" },
  bin: { label: "Machine code", extension: "bin", language: "plain" },
  xfb: { label: "Feedback layout", extension: "json", language: "plain" },
  layout: { label: "Resource layout", extension: "json", language: "plain" },
};

const isOfProgram = (kind: Kind): kind is "xfb" | "layout" => kind === "xfb" || kind === "layout";

function contentOf(compiled: Compiled, kind: Kind, stage: Stage | undefined): string | number[] | null | undefined {
  if (isOfProgram(kind)) return `${JSON.stringify(compiled[kind], null, 2)}\n`;
  return compiled.stages.find((output) => output.stage === stage)?.[kind];
}

const hexadecimal = (words: number[]): string =>
  words.map((word, at) => word.toString(16).padStart(8, "0") + (at % 4 === 3 ? "\n" : " ")).join("");

/** The command needs the module as a file, which someone who came by a link does not have. */
function moduleDownload({ name, base64 }: SourceFile): Content {
  if (base64 === undefined) return nothing;
  return html`<button class="link" @click=${() => download(name, fromBase64(base64))}>Download ${name}</button>`;
}

@customElement("lens-export")
export class ExportPane extends ProgramPane {
  static override styles = [
    controls,
    pane,
    css`
      [role="group"] {
        padding-top: 0;
      }
      [role="group"] select {
        width: 140px;
      }
      .command {
        padding-top: 0;
        border-bottom: 1px solid var(--rule);
      }
      .command code {
        overflow-wrap: anywhere;
      }
    `,
  ];

  @property({ attribute: false }) workspace!: Workspace;
  @property({ attribute: false }) options: OptionInfo[] = [];
  @state() private kind: Kind = "glsl";
  @state() private isChoosingEmbed = false;
  /** What the author has not chosen follows the workspace. */
  @state() private chosenForEmbed: Partial<EmbedChoices> = {};

  #output = new Task(this, {
    args: () => [this.request, this.stage, this.kind] as const,
    task: async ([request, stage, kind]) => {
      if (!request) return undefined;
      const compiled = await background.call(this, "compile", { ...request, emit: isOfProgram(kind) ? [] : [kind] });
      const { env, diagnostics } = compiled;
      return { kind, stage, content: contentOf(compiled, kind, stage), env, diagnostics };
    },
  });

  get #embedChoices(): EmbedChoices {
    return { ...usualChoices(this.workspace), ...this.chosenForEmbed };
  }

  #embedControls(): Content {
    if (!this.isChoosingEmbed) return nothing;
    return embedChoices(this.#embedChoices, this.options, (change) => {
      this.chosenForEmbed = { ...this.chosenForEmbed, ...change };
    });
  }

  async #copyIframe(site: string): Promise<void> {
    const { active, beside } = this.workspace;
    const workspace = createWorkspace({ ...programOf(this.workspace), active, beside });
    try {
      await copy(this, "the iframe", iframeMarkup(workspace, await encodeLink(workspace), site, this.#embedChoices));
    } catch (error) {
      emit(this, "lens-notice", { text: `${messageOf(error)} The embed code has no such limit.` });
    }
  }

  override render(): TemplateResult {
    const { kind = this.kind, stage, content, env } = this.#output.value ?? {};
    const isReady = !!this.current(this.#output)?.content;
    const { label, extension, language } = OUTPUTS[kind];
    const text = Array.isArray(content) ? hexadecimal(content) : (content ?? "");
    const save = (): void =>
      download(
        `${isOfProgram(kind) ? kind : stage}.${extension}`,
        Array.isArray(content) ? Uint32Array.from(content) : text,
      );
    const labels = Object.fromEntries(Object.entries(OUTPUTS).map(([name, { label }]) => [name, label]));
    const command = commandLine(toRequest(this.workspace), this.kind) + (isOfProgram(this.kind) ? " --json" : "");
    const site = new URL(".", location.href).href;
    const preview = (diagnostics: Diagnostic[]): TemplateResult =>
      html`<lens-listing label="Exported output" language=${language} .target=${this.target} .text=${text}></lens-listing>
        <lens-diagnostics .diagnostics=${diagnostics}></lens-diagnostics>`;
    return html`<div class="toolbar">
        ${picker("Output", labels, this.kind, (kind) => (this.kind = kind as Kind))}
        <span class="buttons">${action("Download", save, isReady)} ${action("Copy", () => copy(this, `the ${label}`, text), isReady)}</span>
        ${env ? html`<span class="muted">Read as ${dialectName(env, this.workspace.files)}</span>` : nothing}
        <span class="buttons end">
          <button class="action" aria-expanded=${this.isChoosingEmbed} @click=${() => (this.isChoosingEmbed = !this.isChoosingEmbed)}>Embed options</button>
          ${action("Copy embed code", () => copy(this, "the embed code", elementMarkup(this.workspace, site, this.#embedChoices)))}
          ${action("Copy iframe", () => this.#copyIframe(site))}
        </span>
      </div>
      ${this.#embedControls()}
      <div class="toolbar command">
        <code class="grow muted" data-testid="command">${command}</code>
        <button class="link" @click=${() => copy(this, "the command", command)}>Copy command</button>
        ${this.workspace.files.map(moduleDownload)}
      </div>
      ${taskView(this.#output, ({ diagnostics }) => preview(diagnostics))}`;
  }
}
