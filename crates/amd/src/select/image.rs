//! Image instructions, and buffer accesses by element. Channels that nothing reads are not loaded.

use ir::{Op, Value};

use super::Selector;
use super::emit::Words;
use crate::intrinsic::{Intrinsic, Texels};
use crate::isa::{Flags, Modifiers, Opcode};
use crate::mir::{File, Operand};

impl Selector<'_> {
    /// The components of a vector that are in its registers.
    pub fn loaded_components(&self, value: Value) -> u8 {
        let all = self.function.shape(value).full_mask() as u8;
        let read = all & self.facts[value].components;
        match self.intrinsics.of(self.function, value) {
            // An image gives any channels, but at least one.
            Some(Intrinsic::Image { opcode, texels: Texels::Words | Texels::Floats, .. })
                if !opcode.has(Flags::GATHER) =>
            {
                read.max(1)
            }
            // A buffer gives all up to the last that is read.
            Some(Intrinsic::Element { .. }) => u8::MAX >> (read | 1).leading_zeros(),
            _ => all,
        }
    }

    pub fn image(&mut self, value: Value, intrinsic: Intrinsic) -> Operand {
        let Intrinsic::Image { opcode, dim, mut dmask, unorm, coherent, addresses, tfe, texels } = intrinsic else {
            unreachable!("an image")
        };
        let d16 = texels == Texels::Halves;
        let has_sampler = opcode.has(Flags::SAMPLER);
        let (descriptors, rest) = self.args(value).split_at(if has_sampler { 2 } else { 1 });
        let (addresses, data) = rest.split_at(addresses.into());
        let mut srcs: Words = descriptors.iter().map(|&descriptor| self.image_descriptor(descriptor)).collect();
        let (result, data_operand) =
            if tfe { (Some(self.zeroed_result(value)), Operand::Off) } else { self.result_and_data(value, data) };
        if !has_sampler {
            srcs.push(data_operand);
        }
        let addresses: Words = addresses.iter().map(|&address| self.get(address)).collect();
        let (scattered, tail) = addresses.split_at(addresses.len().min(self.isa.address_fields(opcode)) - 1);
        for &address in scattered {
            srcs.push(self.in_vgprs(address, 1));
        }
        srcs.push(self.data(tail));
        srcs.extend(result.filter(|_| tfe));
        if !opcode.has(Flags::GATHER) && !d16 {
            dmask = if data.is_empty() { self.loaded_components(value) } else { (1 << data.len()) - 1 };
        }
        let mut modifiers = Modifiers { dim, dmask, unorm, tfe, d16, ..Modifiers::default() };
        if opcode.info().atomic.is_some() {
            // This asks for the old value.
            modifiers.glc = result.is_some();
        } else if coherent {
            self.make_coherent(opcode, &mut modifiers);
        }
        let texel = self.access(value, opcode, result, &srcs, modifiers);
        if tfe { texel.slice(0, self.loaded_dwords(value)) } else { texel }
    }

    fn loaded_dwords(&self, texel: Value) -> u8 {
        self.loaded_components(texel).count_ones() as u8
    }

    /// Room for a texel and its residency code. The hardware may write only one of the two.
    fn zeroed_result(&mut self, texel: Value) -> Operand {
        let dwords = usize::from(self.loaded_dwords(texel)) + 1;
        self.collect_afresh(File::Vgpr, &[Operand::ZERO; 5][..dwords])
    }

    /// The code is in the register after the texel's.
    pub fn residency(&self, texel: Value) -> Operand {
        self.operands[texel].word(self.loaded_dwords(texel))
    }

    pub fn intersect_ray(&mut self, descriptor: Value, ray: &[Value]) -> Operand {
        let descriptor = self.in_sgprs(self.get(descriptor), 4);
        let ray: Words = ray.iter().map(|&word| self.get(word)).collect();
        let ray = self.data(&ray);
        let answer = self.temp(File::Vgpr, 4);
        self.push(Opcode::image_bvh64_intersect_ray, &[answer], &[descriptor, Operand::Off, ray]).modifiers =
            Modifiers { dmask: 0xf, unorm: true, ..Modifiers::default() };
        answer
    }

    pub fn element(&mut self, value: Value, mut opcode: Opcode, offset: u32) -> Operand {
        let (&[descriptor, index, base], data) = self.args(value).split_first_chunk().expect("three operands");
        let descriptor = self.in_sgprs(self.get(descriptor), 4);
        let index = self.in_vgprs(self.get(index), 1);
        let mut srcs = Words::from_slice(&[descriptor, index, self.buffer_offset(self.get(base))]);
        let (result, data_operand) = self.result_and_data(value, data);
        if data.is_empty() {
            let channels = self.loaded_components(value).count_ones();
            for _ in channels..4 {
                opcode = opcode.info().narrower.expect("a load of four channels");
            }
        } else {
            srcs.push(data_operand);
        }
        let returns_old_value = result.is_some() && !data.is_empty();
        // This store is to the attribute ring, which fragment shaders on other compute units read.
        let glc = returns_old_value || opcode == Opcode::buffer_store_b128;
        let modifiers = Modifiers { offset: offset as i32, idxen: true, glc, ..Modifiers::default() };
        self.access(value, opcode, result, &srcs, modifiers)
    }

    /// Any definition, and the data source, which is `Off` for a load. An atomic returns into its data.
    fn result_and_data(&mut self, value: Value, data: &[Value]) -> (Option<Operand>, Operand) {
        let words: Words = data.iter().map(|&word| self.operands[word]).collect();
        if words.is_empty() {
            (Some(self.temp(File::Vgpr, self.loaded_dwords(value))), Operand::Off)
        } else if self.facts[value].uses == 0 {
            (None, self.data(&words))
        } else {
            let data = self.collect_afresh(File::Vgpr, &words);
            (Some(data.word(0)), data)
        }
    }

    fn access(
        &mut self,
        value: Value,
        opcode: Opcode,
        result: Option<Operand>,
        srcs: &[Operand],
        modifiers: Modifiers,
    ) -> Operand {
        let emit = |this: &mut Self| this.push(opcode, result.as_slice(), srcs).modifiers = modifiers;
        if matches!(self.op(value), Op::target_effect | Op::target_atomic) {
            self.without_helpers(emit)
        } else {
            emit(self)
        }
        result.unwrap_or_default()
    }
}
