// How every code view looks. The colours are the custom properties of ../styles.ts, so one theme is light and dark.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export const theme: Extension = [
  EditorView.theme({
    "&": {
      height: "100%",
      borderTop: "1px solid transparent",
      color: "var(--text)",
      backgroundColor: "var(--surface)",
      fontSize: "var(--code-size)",
    },
    "&.cm-focused": { outline: "none", borderTopColor: "var(--blue)" },
    ".cm-scroller": { fontFamily: "var(--code-font)", lineHeight: "18px" },
    "&.cm-editor .cm-content": { caretColor: "var(--text)", padding: "6px 0" },
    ".cm-line": { padding: "0 10px" },
    "&.cm-editor .cm-gutters": { color: "var(--muted)", backgroundColor: "var(--surface)", border: "none" },
    ".cm-lineNumbers .cm-gutterElement": { padding: "0 2px 0 10px", minWidth: "30px" },
    // The gutter keeps its width while it has no figures, as when the source has an error.
    ".cm-meter": { minWidth: "34px" },
    ".cm-meter .cm-gutterElement": { width: "34px", padding: "0 0 0 6px", fontSize: "10.5px", lineHeight: "18px" },
    ".cm-meter .cm-gutterElement div": {
      paddingLeft: "2px",
      color: "var(--text)",
      background: "linear-gradient(90deg, var(--meter) var(--share), transparent 0)",
    },
    ".cm-linked": { backgroundColor: "var(--linked)" },
    ".cm-current": { backgroundColor: "var(--meter)", boxShadow: "inset 3px 0 var(--amber)" },
    ".cm-added": { backgroundColor: "var(--added)", boxShadow: "inset 2px 0 var(--teal)" },
    ".cm-removed": { backgroundColor: "var(--removed)", boxShadow: "inset 2px 0 var(--error)" },
    ".cm-filler": { backgroundColor: "var(--bar)" },
    ".cm-filler span": { color: "var(--muted)" },
    ".cm-note": { maxWidth: "min(56ch, 85vw)", padding: "4px 8px", font: "12px/1.4 system-ui, sans-serif" },
    ".cm-tooltip code": { font: "11px var(--code-font)" },
    ".cm-note-code": { maxWidth: "85vw", overflow: "hidden", font: "11px/1.5 var(--code-font)", whiteSpace: "pre" },
    "&.cm-editor .cm-tooltip-autocomplete > ul": { fontFamily: "var(--code-font)" },
    "&.cm-editor .cm-tooltip-autocomplete li[aria-selected]": { color: "inherit", background: "var(--linked)" },
    ".cm-completionDetail": { fontStyle: "normal", color: "var(--muted)" },
    "&.cm-editor .cm-panels, &.cm-editor .cm-tooltip": {
      color: "var(--text)",
      backgroundColor: "var(--bar)",
      borderColor: "var(--rule)",
    },
    "&.cm-editor .cm-button, &.cm-editor .cm-textfield": { background: "var(--surface)", borderColor: "var(--rule)" },
    // The usual underline is a data: image, which a host's Content-Security-Policy may refuse.
    "&.cm-editor .cm-lintRange": { backgroundImage: "none", textDecoration: "underline wavy var(--amber)" },
    "&.cm-editor .cm-lintRange-error": { textDecorationColor: "var(--error)" },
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
