// How every code view looks. The colours are the custom properties of ../styles.ts, so one theme is light and dark.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export const theme: Extension = [
  EditorView.theme({
    "&": { height: "100%", color: "var(--text)", backgroundColor: "var(--surface)", fontSize: "var(--code-size)" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--code-font)", lineHeight: "1.5" },
    "&.cm-editor .cm-content": { caretColor: "var(--text)", padding: "6px 0" },
    ".cm-line": { padding: "0 10px" },
    "&.cm-editor .cm-gutters": { color: "var(--muted)", backgroundColor: "var(--surface)", border: "none" },
    ".cm-lineNumbers .cm-gutterElement": { padding: "0 2px 0 10px", minWidth: "30px" },
    ".cm-linked": { backgroundColor: "var(--linked)" },
    "&.cm-editor .cm-panels, &.cm-editor .cm-tooltip": {
      color: "var(--text)",
      backgroundColor: "var(--bar)",
      borderColor: "var(--rule)",
    },
    "&.cm-editor .cm-button, &.cm-editor .cm-textfield": { background: "var(--surface)", borderColor: "var(--rule)" },
    ".cm-diagnostic": { maxWidth: "min(60ch, 85vw)" },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.comment, color: "var(--muted)" },
      { tag: [tags.keyword, tags.meta], color: "var(--violet)" },
      { tag: tags.typeName, color: "var(--teal)" },
      { tag: tags.function(tags.variableName), color: "var(--blue)" },
      { tag: tags.number, color: "var(--amber)" },
      { tag: tags.atom, color: "var(--rose)" },
    ]),
  ),
];
