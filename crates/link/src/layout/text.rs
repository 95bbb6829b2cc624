//! The layout as tables.

use std::fmt;

use ir::PublicStage as Stage;

use super::{Block, BlockKind, Layout, Member, Repeat, Slot};
use crate::table::{self, cell};

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut separator = "";
        let mut heading =
            |f: &mut fmt::Formatter, text: &str| writeln!(f, "{}{text}", std::mem::replace(&mut separator, "\n"));
        for block in &self.blocks {
            heading(f, &describe(block))?;
            let headings = ["offset", "size", "type", "name", "array stride", "matrix stride", "repeated", "initially"];
            table::write(f, headings, block.members.iter().map(member_row))?;
        }
        if !self.opaque.is_empty() {
            heading(f, "samplers, images and counters")?;
            let rows = self.opaque.iter().map(|opaque| {
                let Slot { set, binding, descriptor } = opaque.slot;
                let [set, binding, descriptor, offset] =
                    [Some(set), binding, Some(descriptor), opaque.offset].map(cell);
                [set, binding, descriptor, offset, opaque.glsl_type.clone(), opaque.name.clone(), list(&opaque.stages)]
            });
            table::write(f, ["set", "binding", "descriptor", "offset", "type", "name", "stages"], rows)?;
        }
        for (title, ports) in [("inputs", &self.inputs), ("outputs", &self.outputs)] {
            if !ports.is_empty() {
                heading(f, title)?;
                let rows = ports.iter().map(|port| {
                    let [location, component, index] = [Some(port.location), port.component, port.index].map(cell);
                    [port.stage.to_string(), location, component, index, port.glsl_type.clone(), port.name.clone()]
                });
                table::write(f, ["stage", "location", "component", "index", "type", "name"], rows)?;
            }
        }
        if !self.requirements.is_empty() {
            heading(f, "what an application of another API must supply or set")?;
            for requirement in &self.requirements {
                writeln!(f, "  {}: {}", requirement.outputs.join(", "), requirement.summary)?;
            }
        }
        if separator.is_empty() { writeln!(f, "the program has no resources, inputs or outputs") } else { Ok(()) }
    }
}

fn list(stages: &[Stage]) -> String {
    stages.iter().map(Stage::to_string).collect::<Vec<_>>().join(" ")
}

fn describe(block: &Block) -> String {
    let Block { name, packing, size, .. } = block;
    let mut text = match block.kind {
        BlockKind::Default => "default uniform block".into(),
        BlockKind::Uniform => format!("uniform block {name}"),
        BlockKind::Storage => format!("storage block {name}"),
        BlockKind::PushConstant => format!("push constants {name}"),
    };
    if block.array_size != 1 {
        text += &format!("[{}]", cell(Some(block.array_size).filter(|&length| length > 0)));
    }
    text += &format!(": {packing}, {size} bytes");
    if let Some(Slot { set, binding, descriptor }) = block.slot {
        let binding = cell(binding.map(|binding| format!(", binding {binding}")));
        text += &format!(", set {set}{binding}, descriptor {descriptor}");
    }
    text + &format!(" ({})", list(&block.stages))
}

fn member_row(member: &Member) -> [String; 8] {
    let repeat = |&Repeat { length, stride }: &Repeat| match length {
        0 => format!("every {stride}"),
        _ => format!("{length} times, every {stride}"),
    };
    [
        member.offset.to_string(),
        member.size.to_string(),
        member.glsl_type.clone(),
        member.name.clone(),
        cell(member.array_stride),
        cell(member.matrix_stride) + if member.row_major { " (row-major)" } else { "" },
        member.repeats.iter().map(repeat).collect::<Vec<_>>().join("; "),
        member.initial_value.iter().flatten().map(ToString::to_string).collect::<Vec<_>>().join(", "),
    ]
}
