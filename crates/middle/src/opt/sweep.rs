//! Compacts the arenas: what is still in a region is copied, in program order, and the rest is freed.

use ir::*;
use smallvec::SmallVec;

/// Changes nothing that can be printed, so it reports no progress.
pub fn sweep(shader: &mut Shader) -> bool {
    let mut old = std::mem::take(&mut shader.function);
    shader.function.insts.reserve(2 * old.placed());
    shader.function.origins = std::mem::take(&mut old.origins);
    let is_traced = shader.journal.is_some();
    let renamed = Arena::with_len(old.insts.len());
    let mut sweeper = Sweeper { old: &old, new: &mut shader.function, renamed, is_traced };
    let values = sweeper.region(old.body);
    let body = shader.function.body;
    shader.function.regions[body] = values;
    shader.function.freed = old.created() - shader.function.created();
    false
}

struct Sweeper<'a> {
    old: &'a Function,
    new: &'a mut Function,
    renamed: Arena<Value, Value>,
    is_traced: bool,
}

impl Sweeper<'_> {
    fn region(&mut self, region: RegionId) -> Vec<Value> {
        self.old.regions[region].iter().map(|&value| self.copy(value)).collect()
    }

    fn copy(&mut self, value: Value) -> Value {
        let old = self.old;
        let mut inst = self.old[value];
        if let Some(control) = old.control(value) {
            let params = control.params.iter().map(|&param| self.copy(param)).collect();
            let contents: SmallVec<[_; 2]> = control.regions.iter().map(|&region| self.region(region)).collect();
            let regions = contents.into_iter().map(|values| self.new.regions.push(values)).collect();
            let results = control.results.iter().map(|&result| self.copy(result)).collect();
            inst.imm = Imm::Control(self.new.controls.push(Control { regions, params, results }));
        } else if inst.shape.components > 1
            && let Some(components) = old.constant(value)
        {
            inst.imm = self.new.constant_imm(&components[..inst.shape.components.into()]);
        }
        let copy = self.new.create(inst, old.args(value));
        self.new.map_args(copy, |arg| self.renamed[arg]);
        self.renamed[value] = copy;
        if self.is_traced {
            self.new.kept_numbers.push(old.stable_number(value));
        }
        copy
    }
}
