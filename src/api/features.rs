//! Refuses a request for what this build leaves out, and tells how to get it.

use super::{Emit, Request};
use crate::diagnostic::Diagnostic;

struct Feature {
    is_present: bool,
    name: &'static str,
    loader: &'static str,
}

const TOOLS: Feature = Feature { is_present: cfg!(feature = "tools"), name: "tools", loader: "loadTools" };
const NAGA: Feature = Feature { is_present: cfg!(feature = "naga"), name: "naga", loader: "loadNaga" };

impl Feature {
    fn require(&self, what: &str) -> Result<(), Diagnostic> {
        let message = match (self.is_present, cfg!(target_arch = "wasm32")) {
            (true, _) => return Ok(()),
            (false, true) => format!("{what} needs `await {}()` first", self.loader),
            (false, false) => format!("{what} needs the `{}` feature of the crate", self.name),
        };
        Err(Diagnostic::error(None, message))
    }
}

pub(super) fn require(request: &Request) -> Result<(), Diagnostic> {
    request.sources.iter().filter(|source| source.is_wgsl()).try_for_each(|_| NAGA.require("WGSL input"))?;
    request.emit.iter().flatten().try_for_each(|emit| match emit {
        Emit::Ir | Emit::Trace | Emit::Asm | Emit::Bin => Ok(()),
        Emit::Spirv => TOOLS.require("SPIR-V output"),
        Emit::Glsl => TOOLS.require("GLSL output"),
        Emit::Wgsl => NAGA.require("WGSL output"),
        Emit::Msl => NAGA.require("MSL output"),
        Emit::Hlsl => NAGA.require("HLSL output"),
    })
}
