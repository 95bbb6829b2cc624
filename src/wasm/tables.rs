//! Hands JavaScript the long lists of a stage as typed arrays, from which `js/tables.ts` makes them again. Otherwise
//! each number would be a call out of the module, and a large listing has tens of thousands.

use js_sys::Uint32Array;
use serde::{Serialize, Serializer};
use wasm_bindgen::JsValue;

use super::to_js;
use crate::{AsmInstruction, Compiled, Location, StageOutput};

/// Stands for a line without a location.
const NONE: u32 = u32::MAX;

struct Words(Vec<u32>);

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_wasm_bindgen::preserve::serialize(&Uint32Array::from(&self.0[..]), serializer)
    }
}

#[derive(Serialize)]
struct Tables {
    ir_lines: Words,
    asm_lines: Words,
    /// Four words for each.
    asm_instructions: Words,
    /// For each register file.
    live: Vec<Words>,
    /// Five words for each. The first is an index in `files`.
    locations: Words,
    files: Vec<String>,
}

impl Tables {
    /// Leaves the stage's lists empty.
    fn take(stage: &mut StageOutput) -> Self {
        let indices =
            |lines: &mut Vec<Option<u32>>| Words(lines.drain(..).map(|index| index.unwrap_or(NONE)).collect());
        let mut asm_instructions = Vec::new();
        for AsmInstruction { line, offset, live_vgprs, live_sgprs } in stage.asm_instructions.drain(..) {
            asm_instructions.extend([line, offset, live_vgprs, live_sgprs]);
        }
        let mut files = Vec::new();
        let mut locations = Vec::new();
        for Location { file, line, column, end_line, end_column, .. } in stage.locations.drain(..) {
            let index = files.iter().rposition(|known| *known == file).unwrap_or_else(|| {
                files.push(file);
                files.len() - 1
            });
            locations.extend([index as u32, line, column, end_line, end_column]);
        }
        Self {
            ir_lines: indices(&mut stage.ir_lines),
            asm_lines: indices(&mut stage.asm_lines),
            asm_instructions: Words(asm_instructions),
            live: stage.pressure.iter_mut().map(|pressure| Words(std::mem::take(&mut pressure.live))).collect(),
            locations: Words(locations),
            files,
        }
    }
}

#[derive(Serialize)]
struct Packed {
    compiled: Compiled,
    /// For each stage.
    tables: Vec<Tables>,
}

pub fn pack(mut compiled: Compiled) -> JsValue {
    let tables = compiled.stages.iter_mut().map(Tables::take).collect();
    to_js(&Packed { compiled, tables })
}
