//! The outputs that are written from the portable IR.

use super::compile::Session;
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
    }

    fn accept<T>(&mut self, written: Written<T>) -> Option<T> {
        self.diagnostics.extend(written.diagnostics);
        written.output
    }
}
