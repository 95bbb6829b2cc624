//! The groups of functions that a module can export. They are macros because whatever a library exports is in every
//! module that links it. `js/bindings.d.ts` has their types.

/// What every module has.
#[doc(hidden)]
#[macro_export]
macro_rules! export_module {
    ($parts:ident) => {
        $crate::export_module!($parts, $crate::wasm::compile_linked);
    };
    ($parts:ident, $compile_linked:path) => {
        fn main() {
            $crate::wasm::throw_on_panic();
        }

        #[wasm_bindgen]
        pub fn abilities() -> JsValue {
            $crate::wasm::abilities(&$parts)
        }

        #[wasm_bindgen(js_name = compileLinked)]
        pub fn compile_linked(request: JsValue, program: &[u8], observer: Option<js_sys::Function>) -> JsValue {
            $compile_linked(&$parts, request, program, observer)
        }
    };
}

/// For the core. It is given the two functions on IR text.
#[doc(hidden)]
#[macro_export]
macro_rules! export_core {
    ($lower:path, $optimize:path) => {
        #[wasm_bindgen]
        pub fn lower(ir: JsValue, request: JsValue) -> JsValue {
            $crate::wasm::rewrite(ir, request, $lower)
        }

        #[wasm_bindgen]
        pub fn optimize(ir: JsValue, request: JsValue) -> JsValue {
            $crate::wasm::rewrite(ir, request, $optimize)
        }

        #[wasm_bindgen]
        pub fn options() -> JsValue {
            $crate::wasm::to_js(&$crate::options())
        }

        #[wasm_bindgen]
        pub fn passes() -> JsValue {
            $crate::wasm::to_js(&$crate::passes())
        }

        #[wasm_bindgen]
        pub fn targets() -> JsValue {
            $crate::wasm::to_js(&$crate::targets())
        }
    };
}

/// For a module that has a front end.
#[doc(hidden)]
#[macro_export]
macro_rules! export_reading {
    ($parts:ident) => {
        #[wasm_bindgen]
        pub fn link(request: JsValue, observer: Option<js_sys::Function>, debug_level: Option<String>) -> JsValue {
            $crate::wasm::link(&$parts, request, observer, debug_level)
        }

        #[wasm_bindgen]
        pub fn compile(request: JsValue, observer: Option<js_sys::Function>) -> JsValue {
            $crate::wasm::compile(&$parts, request, observer)
        }

        #[wasm_bindgen(js_name = rememberParses)]
        pub fn remember_parses() {
            $crate::wasm::remember_parses()
        }
    };
}

/// For a module that has an emulator.
#[doc(hidden)]
#[macro_export]
macro_rules! export_running {
    ($parts:ident) => {
        #[wasm_bindgen]
        pub fn run(request: JsValue, program: &[u8], engine: JsValue, job: JsValue) -> JsValue {
            $crate::wasm::run(&$parts, request, program, engine, job)
        }

        #[wasm_bindgen]
        pub fn verify(request: JsValue, program: &[u8]) -> JsValue {
            $crate::wasm::verify(&$parts, request, program)
        }

        #[wasm_bindgen]
        pub fn compare(before: JsValue, old_program: &[u8], after: JsValue, new_program: &[u8]) -> JsValue {
            $crate::wasm::compare(before, old_program, after, new_program)
        }

        #[wasm_bindgen]
        pub fn profile(
            request: JsValue,
            program: &[u8],
            job: JsValue,
            options: JsValue,
            on_progress: Option<js_sys::Function>,
        ) -> JsValue {
            $crate::wasm::profile(&$parts, request, program, job, options, on_progress)
        }

        #[wasm_bindgen(js_name = debugInvocation)]
        pub fn debug_invocation(request: JsValue, program: &[u8], job: JsValue, subject: JsValue) -> JsValue {
            $crate::wasm::debug(&$parts, request, program, job, subject)
        }

        #[wasm_bindgen(js_name = scanFrame)]
        pub fn scan_frame(
            request: JsValue,
            program: &[u8],
            job: JsValue,
            on_progress: Option<js_sys::Function>,
        ) -> JsValue {
            $crate::wasm::scan_frame(&$parts, request, program, job, on_progress)
        }

        #[wasm_bindgen(js_name = explainRegisters)]
        pub fn explain_registers(request: JsValue, program: &[u8]) -> JsValue {
            $crate::wasm::explain_registers(&$parts, request, program)
        }

        #[wasm_bindgen(js_name = sampleJob)]
        pub fn sample_job(program: &[u8], stage: JsValue) -> JsValue {
            $crate::wasm::sample_job(program, stage)
        }
    };
}
