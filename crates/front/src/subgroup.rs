//! Subgroup operations that need no op of their own.

use ir::{Builder, Builtin, Imm, Op, TypeId, Value, expr};

/// The value of the invocation `delta` further on, going round within a cluster or else the whole subgroup.
pub fn rotate(b: &mut Builder, value: Value, delta: Value, cluster_size: Option<Value>) -> Value {
    let own = system_value(b, Builtin::SubgroupInvocationId, "gl_SubgroupInvocationID");
    let size = cluster_size.unwrap_or_else(|| system_value(b, Builtin::SubgroupSize, "gl_SubgroupSize"));
    let mut source = expr!(b, (iand (iadd own delta) (isub size 1)));
    if cluster_size.is_some() {
        source = expr!(b, (ior source (iand own (ineg size))));
    }
    b.emit(Op::shuffle, b.shape(value), Imm::None, &[value, source])
}

fn system_value(b: &mut Builder, builtin: Builtin, name: &str) -> Value {
    let variable = b.shader.system_value(builtin, name, TypeId::UINT);
    let deref = b.deref_var(variable);
    b.load(deref)
}
