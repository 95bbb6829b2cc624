//! The items of the crate's root. If this file stops compiling, so will a user's program.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::Path;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use shaderlens::*;

type Named<T> = BTreeMap<String, T>;
type Scalars = Named<Vec<Option<Datum>>>;
type Resolver<'a> = Option<&'a dyn Includes>;
type Observer<'a> = &'a mut dyn FnMut(&'static str);
type Text = &'static str;

const _: fn(&Request) -> Compiled = compile;
const _: fn(&Request, Resolver, Observer) -> Compiled = compile_with;
const _: fn(&Request, Resolver) -> Compiled = check;
const _: [fn(&str, &IrRequest) -> Rewritten; 2] = [lower, optimize];
const _: fn() -> Vec<OptionInfo> = options;
const _: fn() -> Vec<PassInfo> = passes;
const _: fn(&Request, Engine, &Job, Resolver) -> Ran = run;
const _: fn(&Request, Stage, Resolver) -> Option<Job> = sample_job;
const _: fn(&Request, Resolver) -> Verified = verify;
const _: fn(&Request, &Request, Resolver) -> Verified = compare;

const _: fn(Vec<Source>) -> Request = Request::new;
const _: fn(Text, String) -> Source = Source::new;
const _: fn(&Source) -> bool = Source::is_wgsl;
const _: fn(&Source) -> Option<Stage> = Source::stage;
const _: Text = Stage::Vertex.description();

macro_rules! implements {
    ($($ty:ty),+: $bounds:tt) => { $(implements!(@one $ty, $bounds);)+ };
    (@one $ty:ty, [$($bounds:tt)+]) => {
        const _: () = {
            const fn holds<T: $($bounds)+>() {}
            holds::<$ty>()
        };
    };
}

macro_rules! structs {
    ($bounds:tt $($ty:ident { $($field:ident: $field_ty:ty),+ $(,)? })+) => {$(
        implements!($ty: [Clone + Debug + Send + Sync + 'static]);
        implements!($ty: $bounds);
        $(const _: fn($ty) -> $field_ty = |value| value.$field;)+
    )+};
}

structs! {
    [DeserializeOwned]
    Request {
        sources: Vec<Source>, entry_point: Option<String>, includes: Vec<Source>, preset: Preset,
        options: Named<OptionValue>, emit: Option<Vec<Emit>>, target: Target, wave: Option<u32>, env: Option<Env>,
        defines: Named<String>, spec: Named<String>, xfb_varyings: Vec<String>, xfb_separate: bool, skip: Vec<String>,
    }
    IrRequest { name: String, preset: Preset, options: Named<OptionValue>, passes: Option<Vec<String>> }
    Source { name: String, text: String, stage: Option<Stage> }
}

structs! {
    [DeserializeOwned + Serialize + Default]
    Job {
        stage: Option<Stage>, groups: Option<[u32; 3]>, vertices: Option<u32>, size: Option<[u32; 2]>,
        tess_coords: Vec<[f32; 2]>, inputs: Named<Vec<Datum>>, uniforms: Named<Vec<Datum>>,
        buffers: Named<BufferData>, textures: Named<TextureData>, step_limit: Option<u32>, pause_after: Option<u32>,
    }
    BufferData { words: Vec<u32> }
    TextureData { size: Vec<u32>, levels: Option<u32>, texels: Vec<Datum>, nearest: bool, clamp: bool }
}

structs! {
    [Serialize]
    Compiled {
        ok: bool, diagnostics: Vec<Diagnostic>, stages: Vec<StageOutput>, xfb: Option<Xfb>, layout: Option<Layout>,
        entry_points: Vec<EntryPoint>,
    }
    Rewritten { ok: bool, diagnostics: Vec<Diagnostic>, ir: Option<String> }
    Diagnostic { severity: Severity, message: String, location: Option<Location>, notes: Vec<Note> }
    Note { message: String, location: Option<Location> }
    Location { file: String, line: u32, column: u32, end_line: u32, end_column: u32 }
    EntryPoint { name: String, stage: Stage }
    StageOutput {
        stage: Stage, ir: Option<String>, ir_lines: Vec<Option<u32>>, asm: Option<String>,
        asm_lines: Vec<Option<u32>>, asm_instructions: Vec<AsmInstruction>, locations: Vec<Location>,
        bin: Option<Vec<u32>>, stats: Option<Stats>, trace: Option<Trace>, spirv: Option<Vec<u32>>,
        glsl: Option<String>, wgsl: Option<String>, msl: Option<String>, hlsl: Option<String>,
    }
    AsmInstruction { line: u32, offset: u32, live_vgprs: u32, live_sgprs: u32 }
    Stats {
        instructions: u32, units: UnitCounts, code_size: u32, vgprs: u32, sgprs: u32, allocated_vgprs: u32,
        live_vgprs: u32, live_sgprs: u32, spilled_vgprs: u32, spilled_sgprs: u32, scratch_bytes: u32, lds_bytes: u32,
        waves: u32, waves_limited_by: Limiter, estimated_cycles: u32, cost: u64, registers: u32, spills: u32,
    }
    UnitCounts {
        valu: u32, dual_issue: u32, salu: u32, smem: u32, vmem: u32, lds: u32, export: u32, control: u32, wait: u32,
    }
    Trace { passes: Vec<TracedPass>, idle_options: Vec<IdleOption> }
    TracedPass { name: Text, ir: String, rules: Named<u32>, milliseconds: f64 }
    IdleOption { name: Text, masked_by: Option<Text> }

    Layout { blocks: Vec<Block>, opaque: Vec<Opaque>, inputs: Vec<Port>, outputs: Vec<Port> }
    Block {
        name: String, kind: BlockKind, packing: Text, array_size: u32, size: u32, slot: Option<Slot>,
        stages: Vec<Stage>, members: Vec<Member>, declaration: Option<Location>,
    }
    Slot { set: u32, binding: Option<u32>, descriptor: u32 }
    Member {
        name: String, glsl_type: String, offset: u32, size: u32, array_stride: Option<u32>,
        matrix_stride: Option<u32>, row_major: bool, repeats: Vec<Repeat>,
    }
    Repeat { length: u32, stride: u32 }
    Opaque {
        name: String, glsl_type: String, slot: Slot, offset: Option<u32>, stages: Vec<Stage>,
        declaration: Option<Location>,
    }
    Port {
        stage: Stage, name: String, glsl_type: String, location: u32, locations: u32, component: Option<u32>,
        index: Option<u32>, declaration: Option<Location>,
    }

    Xfb { buffers: Vec<XfbBuffer>, varyings: Vec<XfbVarying>, gaps: Vec<XfbGap> }
    XfbBuffer { index: u32, stride: u32, explicit_stride: bool, stream: u32 }
    XfbVarying {
        name: String, buffer: u32, offset: u32, gl_type: String, array_size: u32, glsl_type: String, size: u32,
        explicit_buffer: bool, rule: OffsetRule, reason: Text, declaration: Option<Location>,
    }
    XfbGap { buffer: u32, offset: u32, size: u32, rule: GapRule, reason: Text }

    OptionInfo {
        name: Text, summary: Text, group: Group, side: Side, example: String, example_options: Named<OptionValue>,
        presets: Named<OptionValue>, bits: Vec<OptionBit>, choices: Vec<u32>,
    }
    OptionBit { name: Text, value: u32, example: Option<String> }
    PassInfo { name: Text, summary: Text }

    Ran {
        ok: bool, diagnostics: Vec<Diagnostic>, buffers: Named<BufferData>, textures: Named<TextureData>,
        outputs: Vec<Option<Scalars>>, patch: Scalars, strips: Vec<Strip>, xfb: Vec<Vec<Option<u32>>>,
        paused: Option<WaveState>,
    }
    Strip { stream: u32, vertices: Vec<u32> }
    WaveState {
        wave: u32, offset: u32, instruction: String, exec: Vec<bool>, vcc: Vec<bool>, scc: bool, m0: u32,
        sgprs: Vec<u32>, vgprs: Vec<Vec<u32>>,
    }
    Verified { ok: bool, diagnostics: Vec<Diagnostic>, stages: Vec<Verification> }
    Verification { stage: Stage, verdict: Verdict, detail: String, pass: Option<String>, job: Option<Job> }
}

implements!(Request, IrRequest, Compiled, Rewritten, Ran, Verified, Layout, Xfb, Trace, Stats, UnitCounts: [Default]);
implements!(Preset, Target, Engine, Limiter: [Default]);
implements!(Diagnostic, Layout, Xfb, Trace, Stats, Limiter, Verdict, Group, OptionValue, Datum: [Display]);
implements!(Stage, Preset, Target, Env, Engine: [Display + FromStr]);
implements!(Location, Slot, Repeat, BufferData, WaveState: [Eq]);
implements!(AsmInstruction, Slot, Repeat: [Copy]);
implements!(TextureData, Datum: [PartialEq]);
implements!(Stage: [Ord + Hash]);
implements!(OptionValue: [Copy + Eq + From<bool> + From<u32> + Into<bool> + Into<u32>]);

#[track_caller]
fn written(value: impl Serialize, json: serde_json::Value) {
    assert_eq!(json!(value), json);
}

#[track_caller]
fn read<T: DeserializeOwned + Debug>(value: T, json: serde_json::Value) {
    assert_eq!(format!("{:?}", serde_json::from_value::<T>(json).unwrap()), format!("{value:?}"));
}

#[track_caller]
fn both<T: Serialize + DeserializeOwned + Debug>(value: T, json: serde_json::Value) {
    written(&value, json.clone());
    read(value, json);
}

macro_rules! enums {
    ($($check:ident $ty:ident { $($variant:ident $name:literal)+ })+) => {$(
        implements!($ty: [Copy + Debug + Eq + Send + Sync]);
        $($check($ty::$variant, json!($name));)+
    )+};
}

#[test]
fn variants_keep_their_names() {
    enums! {
        both Stage { Vertex "vert" TessControl "tesc" TessEval "tese" Geometry "geom" Fragment "frag" Compute "comp" }
        both Preset {
            Radv "radv" Intel "intel" Nak "nak" V3d "v3d" Panfrost "panfrost" Freedreno "freedreno" Asahi "asahi"
            Webgl2 "webgl2" LowerAll "lower-all" LowerNone "lower-none"
        }
        read Emit {
            Ir "ir" Trace "trace" Asm "asm" Bin "bin" Spirv "spirv" Glsl "glsl" Wgsl "wgsl" Msl "msl" Hlsl "hlsl"
        }
        read Target { Gfx1100 "gfx1100" }
        read Env { Gl "gl" Vulkan "vulkan" }
        read Engine { Ir "ir" Gfx1100 "gfx1100" }
        written Severity { Error "error" Warning "warning" }
        written Verdict { Same "same" Inconclusive "inconclusive" Differs "differs" }
        written Limiter { Hardware "hardware" Vgprs "vgprs" Lds "lds" WorkgroupSize "workgroup_size" }
        written BlockKind { Default "default" Uniform "uniform" Storage "storage" PushConstant "push_constant" }
        written OffsetRule {
            Explicit "explicit" BlockOffset "block_offset" Follows "follows" Aligned "aligned" ListOrder "list_order"
            Separate "separate"
        }
        written GapRule {
            Unassigned "unassigned" Alignment "alignment" AggregatePadding "aggregate_padding" Skipped "skipped"
            ExplicitStride "explicit_stride" StrideAlignment "stride_alignment"
        }
        written Group {
            Integers "Integers" Floats "Floats" Bits "Bits" Optimisations "Optimisations" Shape "Shape"
            Interface "Interface" Textures "Textures" Subgroups "Subgroups"
        }
        written Side { Portable "portable" Hardware "hardware" Final "final" }
    }
    both(OptionValue::Switch(true), json!(true));
    both(OptionValue::Number(3u32), json!(3));
    both(Datum::Bool(true), json!(true));
    both(Datum::Integer(-3i64), json!(-3));
    both(Datum::Float(0.5f64), json!(0.5));
    both(Datum::Text(String::from("NaN")), json!("NaN"));
}

/// Unknown fields of a request are ignored, so a renamed one would go unnoticed.
#[test]
fn requests_are_read_from_the_same_json() {
    let mut request = Request::new([Source::new("a", "main")]);
    request.sources[0].stage = Some(Stage::Fragment);
    request.entry_point = Some("entry".into());
    request.includes = vec![Source::new("b", "included")];
    request.preset = Preset::Nak;
    request.options.insert("lower_fpow".into(), true.into());
    request.emit = Some(vec![Emit::Bin]);
    request.wave = Some(64);
    request.env = Some(Env::Gl);
    request.defines.insert("N".into(), "2".into());
    request.spec.insert("0".into(), "3".into());
    request.xfb_varyings = vec!["position".into()];
    request.xfb_separate = true;
    request.skip = vec!["opt_dce".into()];
    let json = json!({
        "sources": [{ "name": "a", "text": "main", "stage": "frag" }], "entry_point": "entry",
        "includes": [{ "name": "b", "text": "included" }], "preset": "nak", "options": { "lower_fpow": true },
        "emit": ["bin"], "target": "gfx1100", "wave": 64, "env": "gl", "defines": { "N": "2" }, "spec": { "0": "3" },
        "xfb_varyings": ["position"], "xfb_separate": true, "skip": ["opt_dce"],
    });
    read(request, json);
    read(Request::new([]), json!({}));

    let mut request = IrRequest::default();
    request.name = "a.ir".into();
    request.preset = Preset::Nak;
    request.options.insert("lower_fpow".into(), true.into());
    request.passes = Some(vec!["opt_dce".into()]);
    read(request, json!({ "name": "a.ir", "preset": "nak", "options": { "lower_fpow": true }, "passes": ["opt_dce"] }));
    read(IrRequest::default(), json!({}));
}

#[test]
fn a_resolver_needs_only_one_method() {
    struct Library;
    impl Includes for Library {
        fn resolve(&self, name: &str, includer: &str) -> Option<(String, String)> {
            Some((format!("{includer}/{name}"), "oops".into()))
        }
    }
    let request = Request::new([Source::new("a.vert", "#version 450\n#include \"b.glsl\"\nvoid main() {}")]);
    assert_eq!(check(&request, Some(&Library)).diagnostics[0].location.as_ref().unwrap().file, "a.vert/b.glsl");
}

/// The name of each type that has a TypeScript form, which every public one has, and whether it is non-exhaustive.
fn public_types(path: &Path) -> Vec<(String, bool)> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| public_types(&entry.unwrap().path())).collect();
    }
    let describe = |rest: &str| {
        let (attributes, item) = rest.split_once("pub ").unwrap();
        (item.split(' ').nth(1).unwrap().into(), attributes.contains("#[non_exhaustive]"))
    };
    std::fs::read_to_string(path).unwrap().split("derive(tsify::Tsify)").skip(1).map(describe).collect()
}

#[test]
fn every_public_type_can_grow() {
    let types =
        ["src", "crates"].map(|folder| public_types(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))).concat();
    let closed = Vec::from_iter(types.iter().filter(|(_, can_grow)| !can_grow).map(|(name, _)| name));
    assert!(types.len() >= 50 && closed.is_empty(), "of {} types, {closed:?} lack #[non_exhaustive]", types.len());
}
