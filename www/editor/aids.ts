// The parts of the editor that the first paint does not need.

export { lintKeymap, setDiagnostics } from "@codemirror/lint";
export { searchKeymap } from "@codemirror/search";
export { completion } from "./completion.ts";
