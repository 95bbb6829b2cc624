//! The JavaScript interface: [`crate::api`], with plain objects in and out.
//!
//! The TypeScript types in `pkg/` are derived from the Rust ones, by `Tsify`. Users import `js/shaderlens.ts`, which
//! forwards to the largest build of this module that is loaded.

#[cfg(feature = "tools")]
mod tools;

use js_sys::Function;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::api::{self, Compiled, Diagnostic, IrRequest, Rewritten};
#[cfg(feature = "tools")]
pub use tools::*;

/// A panic is a bug in the compiler and leaves this instance of the module unusable. It is thrown with its message,
/// which a bare trap would lose, so that the host can report it and start another.
#[wasm_bindgen(start, skip_typescript)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        wasm_bindgen::throw_str(&panic.to_string());
    }));
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = Function, typescript_type = "(phase: string) => void")]
    pub type PhaseObserver;

    #[wasm_bindgen(typescript_type = "IrRequest")]
    pub type JsIrRequest;
}

/// Links the sources into one program and compiles each stage. A fault in a shader or in the request is a diagnostic
/// in the result. `observer` is told the name of each phase as it ends.
#[wasm_bindgen(unchecked_return_type = "Compiled")]
pub fn compile(
    #[wasm_bindgen(unchecked_param_type = "Request")] request: JsValue,
    observer: Option<PhaseObserver>,
) -> JsValue {
    let mut ended = |phase: &str| {
        if let Some(observer) = &observer {
            // What an observer throws is no fault of the compile.
            let _ = observer.call1(&JsValue::UNDEFINED, &phase.into());
        }
    };
    to_js(&match from_js(request) {
        Ok(request) => api::compile_with(&request, None, &mut ended),
        Err(diagnostics) => Compiled { diagnostics, ..Compiled::default() },
    })
}

/// Runs the lowerings that the options turn on over IR text.
#[wasm_bindgen(unchecked_return_type = "Rewritten")]
pub fn lower(#[wasm_bindgen(unchecked_param_type = "string")] ir: JsValue, request: Option<JsIrRequest>) -> JsValue {
    rewrite(ir, request, api::lower)
}

/// Runs the optimisations over IR text.
#[wasm_bindgen(unchecked_return_type = "Rewritten")]
pub fn optimize(#[wasm_bindgen(unchecked_param_type = "string")] ir: JsValue, request: Option<JsIrRequest>) -> JsValue {
    rewrite(ir, request, api::optimize)
}

/// Describes every option, with its value in each preset.
#[wasm_bindgen(unchecked_return_type = "OptionInfo[]")]
pub fn options() -> JsValue {
    to_js(&api::options())
}

/// Describes the passes that a request can skip, and that `lower` and `optimize` can be given.
#[wasm_bindgen(unchecked_return_type = "PassInfo[]")]
pub fn passes() -> JsValue {
    to_js(&api::passes())
}

fn rewrite(ir: JsValue, request: Option<JsIrRequest>, run: fn(&str, &IrRequest) -> Rewritten) -> JsValue {
    let rewritten = from_js::<String>(ir).and_then(|ir| {
        let request = request.map(|request| from_js(request.into())).transpose()?;
        Ok(run(&ir, &request.unwrap_or_default()))
    });
    to_js(&rewritten.unwrap_or_else(|diagnostics| Rewritten { diagnostics, ..Rewritten::default() }))
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, Vec<Diagnostic>> {
    serde_wasm_bindgen::from_value(value).map_err(|error| {
        let reason = error.to_string();
        vec![Diagnostic::error(format!("the request is malformed: {}", reason.trim_start_matches("Error: ")))]
    })
}

/// Maps become objects and `None` becomes `null`, so that a result survives `JSON.stringify`.
fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).expect("results are plain data")
}
