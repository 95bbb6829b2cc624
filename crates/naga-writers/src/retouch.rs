//! What MSL and HLSL can say and naga's IR cannot. The module holds a mark for each, and the printed text is retouched.

use std::collections::{BTreeMap, BTreeSet};

use ir::Scope;
use link::bindings::ResourceBinding;
use naga::{Function, Handle, Module};

/// What each precise value is called. naga adds a number.
pub const PRECISE_NAME: &str = "precise_value";

#[derive(Default)]
pub struct Retouches {
    pub has_precise: bool,
    pub coherent_images: BTreeSet<ResourceBinding>,
    /// An empty function for each of Metal's thread scopes, whose body is to be a fence.
    fences: BTreeMap<&'static str, Handle<Function>>,
}

impl Retouches {
    pub fn metal_fence(&mut self, module: &mut Module, scope: Scope) -> Handle<Function> {
        let scope = match scope {
            Scope::Invocation | Scope::Subgroup => "simdgroup",
            Scope::Workgroup => "threadgroup",
            Scope::QueueFamily | Scope::Device => "device",
        };
        *self.fences.entry(scope).or_insert_with(|| {
            let function = Function { name: Some(fence_name(scope)), ..Function::default() };
            module.functions.append(function, naga::Span::UNDEFINED)
        })
    }

    pub fn needs_metal_3_2(&self) -> bool {
        self.has_precise || !self.fences.is_empty()
    }

    pub fn on_msl(&self, mut text: String) -> Result<String, String> {
        for scope in self.fences.keys() {
            let head = format!("void {}(\n) {{\n", fence_name(scope));
            let memory =
                "metal::mem_flags::mem_device | metal::mem_flags::mem_threadgroup | metal::mem_flags::mem_texture";
            let fence = format!(
                "    metal::atomic_thread_fence({memory}, metal::memory_order_seq_cst, metal::thread_scope_{scope});\n"
            );
            insert_after(&mut text, &head, &fence)?;
        }
        if self.has_precise {
            // Metal has no qualifier for one value.
            let pragmas =
                "\n// For the precise values.\n#pragma METAL fp math_mode(safe)\n#pragma METAL fp contract(off)\n";
            insert_after(&mut text, "#include <simd/simd.h>\n", pragmas)?;
        }
        Ok(text)
    }

    pub fn on_hlsl(&self, text: &str) -> String {
        let mut retouched = String::with_capacity(text.len());
        for line in text.lines() {
            let code = line.trim_start();
            retouched += &line[..line.len() - code.len()];
            if self.has_precise && declares_precise(code) {
                retouched += "precise ";
            } else if self.coherent_images.iter().any(|&binding| declares_image(code, binding)) {
                retouched += "globallycoherent ";
            }
            retouched += code;
            retouched.push('\n');
        }
        retouched
    }
}

fn fence_name(scope: &str) -> String {
    format!("shaderlens_{scope}_fence")
}

fn insert_after(text: &mut String, mark: &str, addition: &str) -> Result<(), String> {
    let start = text.find(mark).ok_or_else(|| format!("it printed no `{}`", mark.trim()))?;
    text.insert_str(start + mark.len(), addition);
    Ok(())
}

/// As in `float precise_value_2 = a + b;`.
fn declares_precise(line: &str) -> bool {
    let mut words = line.split(' ').skip(1);
    words.next().is_some_and(|name| name.starts_with(PRECISE_NAME)) && words.next() == Some("=")
}

fn declares_image(line: &str, ResourceBinding { group, binding }: ResourceBinding) -> bool {
    let register =
        if group == 0 { format!("register(u{binding});") } else { format!("register(u{binding}, space{group});") };
    line.starts_with("RWTexture") && line.ends_with(&register)
}
