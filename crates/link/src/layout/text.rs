//! The layout as tables.

use std::fmt;

use ir::PublicStage as Stage;

use super::{Block, BlockKind, Layout, Member, Opaque, Port, Repeat, Slot};
use crate::table::{self, cell};

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut is_first = true;
        let mut heading = |f: &mut fmt::Formatter, text: &str| {
            if !is_first {
                writeln!(f)?;
            }
            is_first = false;
            writeln!(f, "{text}")
        };
        for block in &self.blocks {
            heading(f, &describe(block))?;
            table::write(f, MEMBER_COLUMNS, block.members.iter().map(member_row))?;
        }
        if !self.opaque.is_empty() {
            heading(f, "samplers, images and counters")?;
            table::write(f, OPAQUE_COLUMNS, self.opaque.iter().map(opaque_row))?;
        }
        for (title, ports) in [("inputs", &self.inputs), ("outputs", &self.outputs)] {
            if !ports.is_empty() {
                heading(f, title)?;
                table::write(f, PORT_COLUMNS, ports.iter().map(port_row))?;
            }
        }
        if !self.requirements.is_empty() {
            heading(f, "what an application of another API must supply or set")?;
            for requirement in &self.requirements {
                writeln!(f, "  {}: {}", requirement.outputs.join(", "), requirement.summary)?;
            }
        }
        if is_first {
            writeln!(f, "the program has no resources, inputs or outputs")?;
        }
        Ok(())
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
        BlockKind::ShaderRecord => format!("shader record {name}"),
    };
    match block.array_size {
        0 => text += "[]",
        1 => {}
        length => text += &format!("[{length}]"),
    }
    text += &format!(": {packing}, {size} bytes");
    if let Some(Slot { set, binding, descriptor }) = block.slot {
        text += &format!(", set {set}");
        if let Some(binding) = binding {
            text += &format!(", binding {binding}");
        }
        text += &format!(", descriptor {descriptor}");
    }
    text + &format!(" ({})", list(&block.stages))
}

const MEMBER_COLUMNS: [&str; 8] =
    ["offset", "size", "type", "name", "array stride", "matrix stride", "repeated", "initially"];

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

const OPAQUE_COLUMNS: [&str; 7] = ["set", "binding", "descriptor", "offset", "type", "name", "stages"];

fn opaque_row(opaque: &Opaque) -> [String; 7] {
    [
        opaque.slot.set.to_string(),
        cell(opaque.slot.binding),
        opaque.slot.descriptor.to_string(),
        cell(opaque.offset),
        opaque.glsl_type.clone(),
        opaque.name.clone(),
        list(&opaque.stages),
    ]
}

const PORT_COLUMNS: [&str; 6] = ["stage", "location", "component", "index", "type", "name"];

fn port_row(port: &Port) -> [String; 6] {
    [
        port.stage.to_string(),
        port.location.to_string(),
        cell(port.component),
        cell(port.index),
        port.glsl_type.clone(),
        port.name.clone(),
    ]
}
