// Completion of built-ins and of the file's own names, and the signatures of the call that is being typed.

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import { type EditorState, type Extension, Prec, StateField } from "@codemirror/state";
import { type EditorView, keymap, showTooltip, type Tooltip } from "@codemirror/view";
import { KEYWORDS } from "../languages/glsl.ts";
import { glossary, loadGlossary, note, overloads } from "./glossary.ts";

/** How far around the caret names and calls are looked for. */
const REACH = 20_000;

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const word = context.matchBefore(/(?<![\w.])[A-Za-z_]\w*/);
  if (!word || (word.text.length < 2 && !context.explicit)) return null;
  if (syntaxTree(context.state).resolveInner(context.pos, -1).name === "comment") return null;
  await loadGlossary();
  const near = context.state.sliceDoc(Math.max(0, word.from - REACH), word.to + REACH);
  const own = near.replace(/\/\/.*|\/\*.*?\*\//g, "").match(/\b[A-Za-z_]\w{2,}/g) ?? [];
  const names = new Set([...own, ...KEYWORDS].filter((name) => name !== word.text && !glossary.glsl.has(name)));
  const options: Completion[] = [
    ...[...glossary.glsl].map(([label, declarations]) => ({ label, detail: declarations[0] })),
    ...[...names].map((label) => ({ label, boost: 1 })),
  ];
  return { from: word.from, options, validFor: /^\w*$/ };
}

/** The innermost call that is open before the caret. */
function signatures(state: EditorState): Tooltip | null {
  const { head } = state.selection.main;
  const line = state.doc.lineAt(head);
  let before = state.sliceDoc(Math.max(line.from, head - 500), head);
  while (/\([^()]*\)/.test(before)) before = before.replace(/\([^()]*\)/, (closed) => "_".repeat(closed.length));
  const [call = "", name = "", given = ""] = /(\w+)\s*\(([^()]*)$/.exec(before) ?? [];
  const fitting = glossary.glsl.get(name)?.filter((each) => each.split(",").length >= given.split(",").length);
  return fitting?.length
    ? { pos: head - call.length, above: true, create: () => note(overloads(fitting), true) }
    : null;
}

const signatureHelp = StateField.define<Tooltip | null>({
  create: () => null,
  update(shown, transaction) {
    if (transaction.isUserEvent("input.type") || (shown && transaction.docChanged))
      return signatures(transaction.state);
    return transaction.selection ? null : shown;
  },
  provide: (field) => showTooltip.from(field),
});

function acceptFirst(view: EditorView): boolean {
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

/**
 * Nothing is selected at first, so that Enter still ends the line. The list takes keys as soon as it opens: during
 * CodeMirror's usual delay, Tab would indent the line.
 */
export const completion: Extension = [
  autocompletion({ override: [complete], selectOnOpen: false, interactionDelay: 0, icons: false }),
  Prec.high(keymap.of([{ key: "Tab", run: acceptFirst }])),
  signatureHelp,
];
