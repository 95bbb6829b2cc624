//! What the WebAssembly modules export: [`crate::api`], with plain objects in and out.
//!
//! Each file of `modules/` lists the parts of one module, and exports the functions that go with them. The package's
//! `js/shaderlens.ts` sends a request to the module that reads its language, and the bytes of the linked program on to
//! those that make its outputs. The TypeScript types in `pkg/` are derived from the Rust ones, by `Tsify`.

mod exports;
mod glossary;
#[cfg(feature = "tools")]
mod inspecting;
#[cfg(feature = "tools")]
mod running;
mod tables;
#[cfg(feature = "tools")]
mod types;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use ir::DebugLevel;
use js_sys::{Function, Object, Reflect, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use strum::VariantArray;
use wasm_bindgen::prelude::*;

use crate::api::compile::{compile_linking, compile_program};
use crate::api::parses::Parses;
use crate::api::program::{Linking, Program, Reader};
use crate::parts::{Language, Parts};
use crate::{Compiled, Diagnostic, Emit, IrRequest, Request, Rewritten, Stage};
pub use glossary::glossary;
#[cfg(feature = "tools")]
pub use inspecting::*;
#[cfg(feature = "tools")]
pub use running::*;
#[cfg(feature = "tools")]
pub use types::typescript;

/// A panic is a bug in the compiler and leaves this instance of the module unusable. It is thrown with its message,
/// which a bare trap would lose, so that the host can report it and start another.
pub fn throw_on_panic() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        wasm_bindgen::throw_str(&panic.to_string());
    }));
}

/// A module's row of the manifest, which the build collects.
#[derive(Serialize)]
struct Abilities {
    reads: Vec<Language>,
    writes: Vec<Emit>,
    targets: Vec<&'static str>,
    emulates: Vec<crate::Target>,
}

pub fn abilities(parts: &Parts) -> JsValue {
    #[cfg(feature = "tools")]
    let emulates = parts.emulators.iter().map(|emulator| emulator.target).collect();
    #[cfg(not(feature = "tools"))]
    let emulates = Vec::new();
    to_js(&Abilities {
        reads: parts.front_ends.iter().map(|front_end| front_end.language).collect(),
        writes: parts.writers.iter().map(|writer| writer.language).collect(),
        targets: parts.backends.iter().map(|backend| backend.chip().name).collect(),
        emulates,
    })
}

/// For the manifest, since a page must know a file's stage before any module has loaded.
pub fn stage_extensions() -> JsValue {
    let of_stage = |&stage: &Stage| (stage, crate::api::sources::stage_extensions(stage).collect::<Vec<_>>());
    to_js(&Stage::VARIANTS.iter().map(of_stage).collect::<BTreeMap<_, _>>())
}

thread_local! {
    /// Empty unless the host has asked for it.
    static PARSES: OnceCell<RefCell<Parses>> = const { OnceCell::new() };
}

/// From now on, sources that are the same as the last are not parsed again.
pub fn remember_parses() {
    PARSES.with(|parses| _ = parses.get_or_init(RefCell::default));
}

fn link_sources(parts: &Parts, request: &Request, level: DebugLevel, observer: &Option<Function>) -> Linking {
    PARSES.with(|parses| {
        let reader = Reader::new(parts, request, None).at_level(level).remembering(parses.get());
        reader.link(&mut |phase| tell(observer, phase))
    })
}

/// Both steps in one module, with no bytes in between.
pub fn compile(parts: &Parts, request: JsValue, observer: Option<Function>) -> JsValue {
    tables::pack(match read_request(request) {
        Ok(request) => {
            let linking = link_sources(parts, &request, DebugLevel::Off, &observer);
            compile_linking(parts, &request, linking, &mut |phase| tell(&observer, phase))
        }
        Err(diagnostics) => Compiled { diagnostics, ..Compiled::default() },
    })
}

/// Gives `{ result, program }`: the diagnostics and layouts, and the linked program's bytes or null.
pub fn link(parts: &Parts, request: JsValue, observer: Option<Function>, debug_level: Option<String>) -> JsValue {
    let level = match debug_level.as_deref() {
        Some("names") => DebugLevel::Names,
        Some("values") => DebugLevel::Values,
        _ => DebugLevel::Off,
    };
    let Linking { result, program } = match read_request(request) {
        Ok(request) => link_sources(parts, &request, level, &observer),
        Err(diagnostics) => Linking { result: Compiled { diagnostics, ..Compiled::default() }, program: None },
    };
    let bytes = program.map(|program| postcard::to_allocvec(&program).expect("a program is plain data"));
    let linking = Object::new();
    for (key, value) in [("result", to_js(&result)), ("program", bytes.as_deref().map_or(JsValue::NULL, to_array))] {
        Reflect::set(&linking, &key.into(), &value).expect("a new object takes any property");
    }
    linking.into()
}

/// Gives the stages, and their own diagnostics.
pub fn compile_linked(parts: &Parts, request: JsValue, program: &[u8], observer: Option<Function>) -> JsValue {
    let compiled = read_request(request).and_then(|request| {
        Ok(compile_program(parts, &request, decode(program)?, &mut |phase| tell(&observer, phase)))
    });
    tables::pack(compiled.unwrap_or_else(|diagnostics| Compiled { diagnostics, ..Compiled::default() }))
}

/// Runs `lower` or `optimize`.
pub fn rewrite(ir: JsValue, request: JsValue, run: fn(&str, &IrRequest) -> Rewritten) -> JsValue {
    let rewritten = from_js::<String>(ir).and_then(|ir| {
        let request: Option<IrRequest> = from_js(request)?;
        Ok(run(&ir, &request.unwrap_or_default()))
    });
    to_js(&rewritten.unwrap_or_else(|diagnostics| Rewritten { diagnostics, ..Rewritten::default() }))
}

fn tell(observer: &Option<Function>, phase: &str) {
    if let Some(observer) = observer {
        // What an observer throws is no fault of the compile.
        _ = observer.call1(&JsValue::UNDEFINED, &phase.into());
    }
}

fn to_array(bytes: &[u8]) -> JsValue {
    Uint8Array::from(bytes).into()
}

fn decode(program: &[u8]) -> Result<Program, Vec<Diagnostic>> {
    let message = "the WebAssembly modules are not of one build of Shaderlens";
    postcard::from_bytes(program).map_err(|_| vec![Diagnostic::error(message.into())])
}

/// A request that names no preset gets its target's.
fn read_request(value: JsValue) -> Result<Request, Vec<Diagnostic>> {
    let names_preset = Reflect::get(&value, &"preset".into()).is_ok_and(|preset| !preset.is_undefined());
    let mut request: Request = from_js(value)?;
    if !names_preset {
        request.preset = request.target.chip().default_preset;
    }
    Ok(request)
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, Vec<Diagnostic>> {
    serde_wasm_bindgen::from_value(value).map_err(|error| {
        let reason = error.to_string();
        vec![Diagnostic::error(format!("the request is malformed: {}", reason.trim_start_matches("Error: ")))]
    })
}

/// Maps become objects and `None` becomes `null`, so that a result survives `JSON.stringify`.
pub fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).expect("results are plain data")
}

/// Some of the texts that [`crate::reduce`] would try in place of this one, in the same order.
#[cfg(feature = "tools")]
pub fn shorter_texts(text: &str, first: usize, count: usize) -> Vec<String> {
    crate::api::reduce::cuts::of(text).iter().skip(first).take(count).map(|cut| cut.apply(text)).collect()
}
