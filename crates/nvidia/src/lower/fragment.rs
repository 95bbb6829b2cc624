//! A fragment shader's interpolation, its system values, and the outputs that it leaves in registers.

use ir::*;
use machine::subject::Subject;
use middle::lower::varyings::Slot;
use nvidia_isa::{Location, Pixel, Special};

use super::Context;
use crate::abi::{self, ConstantPlace, Header, attribute, root};
use crate::intrinsic::{Access, Intrinsic, Space};

const RECIPROCAL_W: u32 = attribute::POSITION + 12;
/// An offset from the centre of a pixel has twelve bits after the point.
const OFFSET_UNIT: i32 = 1 << 12;
const SAMPLE_GRID: i32 = 16;

/// Where in the pixel an attribute is wanted.
#[derive(Clone, Copy)]
struct Point {
    location: Location,
    offset: Option<Value>,
}

impl Point {
    const CENTRE: Self = Self { location: Location::Centre, offset: None };
    /// When a shader runs for each sample, this is that sample.
    const CENTROID: Self = Self { location: Location::Centroid, offset: None };

    fn at(b: &mut Builder, [x, y]: [Value; 2]) -> Self {
        Self { location: Location::Offset, offset: Some(expr!(b, (pack_32_2x16_split (u2u x 16) (u2u y 16)))) }
    }
}

impl Context {
    /// Made at the start, one w serves every branch. If nothing needs it, it drops out.
    pub(super) fn begin_fragment(&mut self, b: &mut Builder) {
        self.about(b, Subject::Abi("w, for interpolation in perspective"));
        b.prepend(|b| _ = self.w(b, Point::CENTRE));
    }

    fn w(&mut self, b: &mut Builder, point: Point) -> Value {
        let reciprocal = self.pass(b, RECIPROCAL_W, point);
        b.frcp(reciprocal)
    }

    fn pass(&mut self, b: &mut Builder, address: u32, Point { location, offset }: Point) -> Value {
        self.word(b, Intrinsic::Interpolate { address, is_flat: false, location }, offset.as_slice())
    }

    fn flat(&mut self, b: &mut Builder, address: u32) -> Value {
        self.interface.header.add_pixel_input(address, abi::Interpolation::Constant);
        self.word(b, Intrinsic::Interpolate { address, is_flat: true, location: Location::Centre }, &[])
    }

    fn linear(&mut self, b: &mut Builder, address: u32, point: Point) -> Value {
        self.interface.header.add_pixel_input(address, abi::Interpolation::ScreenLinear);
        self.pass(b, address, point)
    }

    /// One word of the input that `access` loads or interpolates.
    pub(super) fn interpolate(&mut self, b: &mut Builder, access: Value, slot: &Slot, address: u32) -> Value {
        let Decorations { interpolation, builtin, .. } = slot.decorations;
        if let Some(vertex) = slot.vertex {
            return self.at_vertex(b, address, vertex);
        }
        if interpolation == Some(Interpolation::Flat) || !matches!(slot.scalar, Scalar::F16 | Scalar::F32) {
            return self.flat(b, address);
        }
        let point = self.point(b, access, &slot.decorations);
        let is_on_screen = matches!(builtin, Some(Builtin::PointCoord | Builtin::BaryCoordNoPersp));
        if interpolation == Some(Interpolation::NoPerspective) || is_on_screen {
            return self.linear(b, address, point);
        }
        self.interface.header.add_pixel_input(address, abi::Interpolation::Perspective);
        self.interface.header.add_pixel_input(RECIPROCAL_W, abi::Interpolation::ScreenLinear);
        expr!(b, (fmul {self.pass(b, address, point)} {self.w(b, point)}))
    }

    fn at_vertex(&mut self, b: &mut Builder, address: u32, vertex: Value) -> Value {
        self.interface.header.add_pixel_input(address, abi::Interpolation::Constant);
        let [first_two, third] = [false, true].map(|is_third| {
            self.emit(b, Op::target_value, Intrinsic::AtVertices { address, is_third }, Shape::new(32, 2), &[])
        });
        let candidates = [b.channel(first_two, 0), b.channel(first_two, 1), b.channel(third, 0)];
        b.select(&candidates, vertex)
    }

    fn point(&mut self, b: &mut Builder, access: Value, decorations: &Decorations) -> Point {
        let args = b.function().copy_args(access);
        match b.function()[access].op {
            Op::load_deref if !decorations.sample && !decorations.centroid => Point::CENTRE,
            Op::interp_deref_at_offset => {
                let fixed =
                    |axis: u8| expr!(b, (f2i (fmul (f2f {b.channel(args[1], axis)} 32) {f64::from(OFFSET_UNIT)}) 32));
                let offset = [0, 1].map(fixed);
                Point::at(b, offset)
            }
            Op::interp_deref_at_sample => {
                let location = self.sample_location(b, args[1]);
                let offset =
                    location.map(|steps| expr!(b, (iadd (imul steps {OFFSET_UNIT / SAMPLE_GRID}) {-OFFSET_UNIT / 2})));
                Point::at(b, offset)
            }
            _ => Point::CENTROID,
        }
    }

    /// In sixteenths, from the corner of the pixel.
    fn sample_location(&mut self, b: &mut Builder, sample: Value) -> [Value; 2] {
        let ConstantPlace { bank, offset } = self.resources.root;
        let access = Access {
            space: Space::Constant { bank },
            offset: offset + root::SAMPLE_LOCATIONS,
            bytes: 1,
            is_coherent: false,
        };
        let zero = b.word(0);
        let both = self.word(b, Intrinsic::Load(access), &[zero, zero, sample]);
        [expr!(b, (iand both 0xf)), expr!(b, (ushr both 4))]
    }

    pub(super) fn fragment_value(&mut self, b: &mut Builder, builtin: Builtin, word: u32) -> Option<Value> {
        let is_per_sample = b.shader.runs_per_sample();
        Some(match builtin {
            Builtin::FragCoord => {
                let point = if is_per_sample { Point::CENTROID } else { Point::CENTRE };
                let coordinate = self.linear(b, attribute::POSITION + 4 * word, point);
                if word < 2 && b.shader.info.pixel_center_integer {
                    expr!(b, (fadd coordinate {-0.5}))
                } else {
                    coordinate
                }
            }
            Builtin::FrontFacing => self.flat(b, attribute::FRONT_FACE),
            Builtin::SampleId => self.word(b, Intrinsic::Pixel(Pixel::SampleIndex), &[]),
            Builtin::SamplePosition => {
                let sample = self.word(b, Intrinsic::Pixel(Pixel::SampleIndex), &[]);
                let steps = self.sample_location(b, sample)[word as usize];
                expr!(b, (fmul (u2f steps 32) {1.0 / f64::from(SAMPLE_GRID)}))
            }
            Builtin::SampleMaskIn => {
                let coverage = self.word(b, Intrinsic::Pixel(Pixel::Coverage), &[]);
                if !is_per_sample {
                    return Some(coverage);
                }
                expr!(b, (iand coverage (ishl 1 {self.word(b, Intrinsic::Pixel(Pixel::SampleIndex), &[])})))
            }
            Builtin::FragSize => self.fragment_size(b, word),
            Builtin::FragInvocationCount => b.word(1),
            // Half of 1, 2 or 4 is its logarithm.
            Builtin::ShadingRate => {
                expr!(b, (ior (ishl (ushr {self.fragment_size(b, 0)} 1) 2) (ushr {self.fragment_size(b, 1)} 1)))
            }
            Builtin::HelperInvocation => {
                expr!(b, (b2i {b.emit(Op::is_helper_invocation, Shape::BOOL, Imm::None, &[])} 32))
            }
            _ => return None,
        })
    }

    fn fragment_size(&mut self, b: &mut Builder, axis: u32) -> Value {
        expr!(b, (ubfe {self.special(b, Special::ShadingRate)} {8 + 8 * axis} 8))
    }

    /// Each target that is written takes four registers. The sample mask and the depth follow.
    pub(super) fn end_fragment(&mut self, b: &mut Builder) {
        let mut outputs = std::mem::take(&mut self.results);
        let mut take_word = |builtin: Builtin| outputs.remove(&Varying::Builtin(builtin, 0)).and_then(|words| words[0]);
        let sample_mask = take_word(Builtin::SampleMask);
        let depth = take_word(Builtin::FragDepth);

        let mut colours = [None; Header::TARGETS as usize];
        for (varying, words) in outputs {
            if let Some(target) = self.target_of(b, varying) {
                colours[target as usize] = Some(words);
                for (channel, _) in (0..).zip(words).filter(|(_, word)| word.is_some()) {
                    self.interface.header.add_colour(target, channel);
                }
            }
        }
        let mut registers: Vec<Option<Value>> = colours.into_iter().flatten().flatten().collect();
        if sample_mask.is_some() {
            self.interface.header.add_sample_mask();
        }
        if depth.is_some() {
            self.interface.header.add_depth();
        }
        registers.extend([sample_mask, depth]);
        while registers.pop_if(|word| word.is_none()).is_some() {}

        self.about(b, Subject::Abi("the outputs go to their registers"));
        let operands: Vec<Value> =
            registers.into_iter().map(|word| word.unwrap_or_else(|| b.undef(Shape::WORD))).collect();
        self.effect(b, Intrinsic::Results, &operands);
    }

    fn target_of(&mut self, b: &Builder, varying: Varying) -> Option<u32> {
        match varying {
            Varying::Location(SECOND_SOURCE) => {
                self.interface.has_second_source = true;
                return Some(1);
            }
            Varying::Location(location @ ..Header::TARGETS) => return Some(location),
            Varying::Builtin(Builtin::FragColor, _) => {
                self.interface.header.broadcast_colour();
                return Some(0);
            }
            Varying::Location(_) => self.refuse(b, "more than eight render targets"),
            Varying::Builtin(builtin, _) => self.refuse_builtin(b, builtin),
        }
        None
    }
}
