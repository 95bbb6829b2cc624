//! Takes `writeonly` off the members that are read. Vulkan GLSL gets only a warning for that, and a driver that
//! believed the qualifier could drop the loads.

use ir::*;

pub fn allow_reads(shader: &mut Shader) -> bool {
    let function = &shader.function;
    let mut read = Vec::new();
    function.walk(function.body, &mut |value| {
        if !matches!(function[value].op, Op::load_deref | Op::deref_atomic) {
            return;
        }
        for link in shader.deref_path(function.args(value)[0]) {
            if function[link].op == Op::deref_struct
                && let Type::Struct(id) = shader.types[shader.pointee(function.args(link)[0]).ty]
                && let member = shader.pointee(link).index as usize
                && shader.types[id].fields[member].decorations.access.contains(Access::WRITEONLY)
            {
                read.push((id, member));
            }
        }
    });
    for &(id, member) in read.iter() {
        shader.types[id].fields[member].decorations.access -= Access::WRITEONLY;
    }
    !read.is_empty()
}
