//! A portable program is written in each language, and what is written runs in its place.

use serde_json::json;
use shaderlens::{Emit, Engine, Request, Source, StageOutput};

use crate::common;
use crate::compare::{Buffers, Outcome, run_job};
use crate::program::Program;
use crate::vulkan::Lavapipe;

impl Program {
    /// Our own front ends read the SPIR-V, the GLSL and the WGSL.
    pub fn check_read_back(&self) -> Outcome {
        let expected = self.reference(32)?;
        let written = self.write(&[Emit::Spirv, Emit::Glsl, Emit::Wgsl])?;
        let module: Vec<u8> = written.spirv.unwrap().into_iter().flat_map(u32::to_le_bytes).collect();
        self.check_source("our SPIR-V", Source::spirv("a.spv", module), &expected)?;
        self.check_source("our GLSL", Source::new("a.comp", written.glsl.unwrap()), &expected)?;
        self.check_source("our WGSL", Source::new("a.wgsl", written.wgsl.unwrap()), &expected)
    }

    /// Mesa runs the SPIR-V, and the GLSL by way of glslang.
    pub fn check_written_on_mesa(&self, device: &Lavapipe) -> Outcome {
        let expected = self.reference(32)?;
        let written = self.write(&[Emit::Spirv, Emit::Glsl])?;
        self.check_module_on_mesa("our SPIR-V on llvmpipe", device, written.spirv.unwrap(), &expected)?;
        let Some(code) = common::through_glslang("comp", &written.glsl.unwrap()) else { return Ok(()) };
        self.check_module_on_mesa("our GLSL on llvmpipe", device, code, &expected)
    }

    /// glslang compiles the HLSL, and our SPIR-V reader takes its module.
    pub fn check_hlsl(&self) -> Outcome {
        let expected = self.reference(32)?;
        let hlsl = self.write(&[Emit::Hlsl])?.hlsl.unwrap();
        let Some(module) = common::hlsl_through_glslang("comp", &hlsl) else { return Ok(()) };
        let module = module.map_err(|complaint| ("glslang's reading of our HLSL", complaint))?;
        self.check_source("our HLSL", Source::spirv("a.spv", module), &expected)
    }

    /// As a file of `tests/meaning/cases`, which has one buffer and says what that holds before and after.
    pub fn as_case(&self) -> Outcome<String> {
        let [input, output] = self.buffers();
        let expected = self.reference(32)?.concat();
        let list = |parts: [&[u32]; 2]| Vec::from_iter(parts.concat().iter().map(u32::to_string)).join(" ");
        let (start, rest) = self.text.split_once("readonly buffer In").unwrap();
        let (_, rest) = rest.split_once("buffer Out {").unwrap();
        let before = list([&input, &output]);
        let after = list([&input, &expected]);
        Ok(format!("{start}buffer Data {{ uint inputs[{}];{rest}// in: {before}\n// out: {after}\n", input.len()))
    }

    fn write(&self, languages: &[Emit]) -> Outcome<StageOutput> {
        let mut request = self.request(32);
        request.emit = Some(languages.into());
        let mut compiled = shaderlens::compile(&request);
        if compiled.ok { Ok(compiled.stages.remove(0)) } else { Err(("writing", compiled.diagnostics[0].to_string())) }
    }

    /// Each language names the buffers in its own way, so they are found by their bindings.
    fn check_source(&self, way: &'static str, source: Source, expected: &Buffers) -> Outcome {
        let mut request = Request::new([source]);
        request.emit = Some(Vec::new());
        let checked = shaderlens::compile(&request);
        if !checked.ok {
            return Err((way, checked.diagnostics[0].to_string()));
        }
        let name_at = |binding| {
            let block = checked
                .layout
                .as_ref()
                .unwrap()
                .blocks
                .iter()
                .find(|block| block.slot.as_ref().is_some_and(|slot| slot.binding == Some(binding)));
            block.map(|block| block.name.clone())
        };
        let mut job = json!({"buffers": {}});
        for (words, binding) in self.buffers().into_iter().zip(0..) {
            if let Some(name) = name_at(binding) {
                job["buffers"][name] = json!({"words": words});
            }
        }
        let mut ran = run_job(way, &request, Engine::Ir, job)?;
        let output = ran.buffers.remove(&name_at(1).unwrap()).unwrap();
        self.compare(way, expected, &vec![output.words])
    }
}
