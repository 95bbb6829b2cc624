//! The outputs that are written from the portable IR.

use super::session::Session;
use super::{Emit, Preset, StageOutput, Xfb};
use crate::back::typed::Written;
use crate::back::{glsl, spirv};
use crate::ir::Shader;
use crate::pipeline::Observer;

impl Session<'_> {
    pub fn write(&mut self, shader: &Shader, xfb: Option<&Xfb>, output: &mut StageOutput, observer: Observer) {
        if self.request.wants(Emit::Spirv) {
            output.spirv = self.accept(spirv::write(shader.clone(), xfb, observer));
        }
        if self.request.wants(Emit::Glsl) {
            let version =
                if self.request.preset == Preset::Webgl2 { glsl::Version::Es300 } else { glsl::Version::Desktop450 };
            output.glsl = self.accept(glsl::write(shader.clone(), version, observer));
        }
        #[cfg(feature = "naga")]
        self.write_through_naga(shader, output, observer);
    }

    #[cfg(feature = "naga")]
    fn write_through_naga(&mut self, shader: &Shader, output: &mut StageOutput, observer: Observer) {
        use crate::back::naga::{Language, write};
        for (emit, language, text) in [
            (Emit::Wgsl, Language::Wgsl, &mut output.wgsl),
            (Emit::Msl, Language::Msl, &mut output.msl),
            (Emit::Hlsl, Language::Hlsl, &mut output.hlsl),
        ] {
            if self.request.wants(emit) {
                *text = self.accept(write(shader.clone(), language, &self.bindings, observer));
            }
        }
    }

    fn accept<T>(&mut self, written: Written<T>) -> Option<T> {
        self.diagnostics.extend(written.diagnostics);
        written.output
    }
}
