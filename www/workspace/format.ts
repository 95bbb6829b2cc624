// Everything that the user has entered, as plain data. Links and saved work hold exactly this. A field with a default can
// be added; any other change needs a new version, with a migration from this one in `parseWorkspace`.

import * as v from "valibot";
import { isBase64 } from "./base64.ts";
import { mapSettings, type SettingKey, type Settings } from "./settings.ts";

export const VERSION = 1;

type SettingSchemas = { [Key in SettingKey]: v.GenericSchema<unknown, Settings[Key]> };

const fileSchema = v.object({
  name: v.string(),
  text: v.string(),
  /** The bytes of a SPIR-V module, whose text is empty. */
  base64: v.optional(v.pipe(v.string(), v.check(isBase64))),
});

const programSchema = v.object({
  /** A file whose name tells no stage is there to be included. */
  files: v.pipe(v.array(fileSchema), v.minLength(1)),
  ...(mapSettings(({ type }) => type.schema) as SettingSchemas),
});

const workspaceSchema = v.object({
  version: v.literal(VERSION),
  ...programSchema.entries,
  /** The index of the file in the editor. */
  active: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)), 0),
  pane: v.optional(v.string(), "xfb"),
  /** On a narrow screen, the listing that is shown in the pane's place. With "", the pane is shown. */
  listing: v.optional(v.picklist(["", "ir", "asm"])),
  /** The target whose assembly is shown in the IR's place. */
  beside: v.optional(v.string(), ""),
  pinned: v.optional(v.nullable(programSchema), null),
  /** What was typed over the sample values of runs and the preview, by keys such as `vert inputs position`. */
  values: v.optional(v.record(v.string(), v.string()), {}),
  /** By the same keys, the declaration that each value was typed for. A value holds only while that stands. */
  declarations: v.optional(v.record(v.string(), v.string()), {}),
  /** The preview's, as in `1280x720`, or `fit`. */
  previewSize: v.optional(v.string(), ""),
  /** What the preview draws the vertex shader on. */
  mesh: v.optional(v.string(), ""),
  /** The files that were given to the preview's samplers, by name, in base64. */
  pictures: v.optional(v.record(v.string(), v.string()), {}),
  /** The lists of values that Permutations combines, as in `LIGHTS=1,2,4`, for defines and for constants. */
  variedDefines: v.optional(v.string(), ""),
  variedConstants: v.optional(v.string(), ""),
  lab: v.optional(v.object({ ir: v.string(), command: v.picklist(["lower", "optimize"]), passes: v.string() }), {
    ir: "",
    command: "optimize",
    passes: "",
  }),
});

/** What decides the compiler's output. */
export type Program = v.InferOutput<typeof programSchema>;
export type Workspace = v.InferOutput<typeof workspaceSchema>;
export type SourceFile = Program["files"][number];

type WithOnlyFilesRequired<Whole extends Program> = Partial<Whole> & Pick<Whole, "files">;
/** A workspace without what has a default. */
export type WorkspaceInit = WithOnlyFilesRequired<Omit<Workspace, "pinned">> & {
  pinned?: WithOnlyFilesRequired<Program> | null;
};

/** Editors count a line break as one character, whichever the file had. */
export const withPlainBreaks = (file: SourceFile): SourceFile => ({ ...file, text: file.text.replace(/\r\n?/g, "\n") });

/** Throws if `data` is no workspace of any version so far. */
export function parseWorkspace(data: unknown): Workspace {
  const { files, active, ...rest } = v.parse(workspaceSchema, data);
  return { ...rest, files: files.map(withPlainBreaks), active: Math.min(active, files.length - 1) };
}

export const createWorkspace = (init: WorkspaceInit): Workspace => parseWorkspace({ ...init, version: VERSION });

export const programOf = (workspace: Program): Program => v.parse(programSchema, workspace);

/** Compares workspaces, or parts of them, by content. */
export const isSame = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);
