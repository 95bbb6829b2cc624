//! A program goes through glslang and spirv-opt, and comes back through the SPIR-V reader.

use shaderlens::{Engine, Request, Source};

use crate::common;
use crate::compare::Outcome;
use crate::program::Program;

impl Program {
    pub fn check_spirv(&self) -> Outcome {
        if self.earlier_stage.is_some() {
            return Ok(());
        }
        let expected = self.reference(32)?;
        let Some(words) = common::through_glslang(self.kind.extension(), &self.text) else {
            return Ok(());
        };
        let plain: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        let Some(mut optimizer) = common::tool("spirv-opt") else { return Ok(()) };
        optimizer.args(["-O", "--preserve-bindings", "-", "-o", "-"]);
        let optimized = common::pipe(optimizer, &plain);
        for (way, module) in [("glslang's module", plain), ("spirv-opt's module", optimized)] {
            let actual = self.run(way, &Request::new([Source::spirv("a.spv", module)]), Engine::Ir)?;
            self.compare(way, &expected, &actual)?;
        }
        Ok(())
    }
}
