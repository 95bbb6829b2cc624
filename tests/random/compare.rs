//! Runs a program in several ways, and gives the first difference from the interpreter on the IR before any pass.

use std::panic::AssertUnwindSafe;

use ash::vk::DescriptorType;
use fastrand::Rng;
use run::verify::Finding;
use serde_json::{Value, json};
use shaderlens::internal::{Parts, Pipeline, check_stage, link_stages, registered};
use shaderlens::{Engine, Job, OptionValue, Preset, Ran, Request, Source, Target};

use crate::common;
use crate::cuda::{Gpu, Kernel};
use crate::fragment;
use crate::program::{Kind, Program, input_words, inputs};
use crate::vulkan::{Binding, Lavapipe};

/// What transform feedback leaves alone.
const GAP: u32 = 0xdead;

/// The way that went wrong, and how.
pub type Outcome<T = ()> = Result<T, (&'static str, String)>;

/// `Out`, the transform-feedback buffers, or the outputs of each pixel.
pub type Buffers = Vec<Vec<u32>>;

pub fn run_job(way: &'static str, request: &Request, engine: Engine, job: Value) -> Outcome<Ran> {
    let job: Job = serde_json::from_value(job).unwrap();
    let ran = std::panic::catch_unwind(|| shaderlens::run(request, engine, &job, None));
    let ran = ran.map_err(|_| (way, "a panic".into()))?;
    match ran.diagnostics.first() {
        Some(diagnostic) => Err((way, diagnostic.to_string())),
        None => Ok(ran),
    }
}

/// The varyings of a triangle, as the inputs of a fragment shader's job.
fn run_earlier_stage(way: &'static str, request: &Request, engine: Engine) -> Outcome<Value> {
    let vertices = run_job(way, request, engine, json!({"stage": "vert", "vertices": 3}))?.outputs;
    let scalars = |name: &str| Vec::from_iter(vertices.iter().flatten().flat_map(|vertex| &vertex[name]));
    Ok(json!({"tag": scalars("tag"), "slope": scalars("slope")}))
}

/// The outputs are whole numbers. Those of a discarded pixel are gaps.
fn pixel_words(pixel: &Value) -> Vec<u32> {
    let scalars = [("out0", 0), ("out1", 0), ("out1", 1), ("out1", 2), ("out1", 3)];
    scalars.map(|(name, index)| pixel[name][index].as_f64().map_or(GAP, |number| number as u32)).into()
}

impl Program {
    pub fn request(&self, wave: u32) -> Request {
        let earlier = self.earlier_stage.iter().map(|text| Source::new("a.vert", text));
        let mut request =
            Request::new(earlier.chain([Source::new(format!("a.{}", self.kind.extension()), &self.text)]));
        request.wave = Some(wave);
        request
    }

    /// `In` and `Out`, as a compute shader finds them.
    pub fn buffers(&self) -> [Vec<u32>; 2] {
        let lanes = self.lanes as usize;
        match self.kind {
            Kind::Portable => [input_words(), vec![0; 8 * lanes + 4]],
            _ => [inputs(), vec![0; 10 * lanes + 4]],
        }
    }

    /// `varyings` are what an earlier stage has given.
    fn job(&self, varyings: Option<Value>) -> Value {
        let [input, output] = self.buffers();
        match self.kind {
            Kind::Compute | Kind::Portable => json!({"buffers": {"In": {"words": input}, "Out": {"words": output}}}),
            Kind::Vertex => json!({"vertices": self.lanes}),
            Kind::Fragment => fragment::job(varyings),
        }
    }

    pub fn run(&self, way: &'static str, request: &Request, engine: Engine) -> Outcome<Buffers> {
        let varyings = self.earlier_stage.as_ref().map(|_| run_earlier_stage(way, request, engine)).transpose()?;
        let mut ran = run_job(way, request, engine, self.job(varyings))?;
        if self.kind == Kind::Fragment {
            return Ok(json!(ran.outputs).as_array().unwrap().iter().map(pixel_words).collect());
        }
        let captured = ran.xfb.iter().map(|words| words.iter().map(|word| word.unwrap_or(GAP)).collect());
        Ok(ran.buffers.remove("Out").map(|buffer| buffer.words).into_iter().chain(captured).collect())
    }

    pub fn reference(&self, wave: u32) -> Outcome<Buffers> {
        self.reference_for(self.request(wave))
    }

    fn reference_for(&self, mut request: Request) -> Outcome<Buffers> {
        request.skip = shaderlens::passes().iter().map(|pass| pass.name.into()).collect();
        self.run("the reference", &request, Engine::Ir)
    }

    /// The half floats at the start of `Out` may have either zero.
    pub fn compare(&self, way: &'static str, expected: &Buffers, actual: &Buffers) -> Outcome {
        let unsigned = |word: u32| [word & 0xffff, word >> 16].map(|half| if half == 0x8000 { 0 } else { half });
        let halves = if self.kind == Kind::Compute { 2 * self.lanes as usize } else { 0 };
        let expected = expected.concat();
        let actual = actual.concat();
        assert_eq!(expected.len(), actual.len());
        let differs = |&at: &usize| {
            expected[at] != actual[at] && (at >= halves || unsigned(expected[at]) != unsigned(actual[at]))
        };
        let difference = |at| (way, format!("word {at} is {:#x}, not {:#x}", actual[at], expected[at]));
        (0..expected.len()).find(differs).map(difference).map_or(Ok(()), Err)
    }

    /// The optimised IR and the machine code in both wave sizes, with options that `seed` picks.
    pub fn check_engines(&self, seed: u64) -> Outcome {
        let mut random = Rng::with_seed(seed);
        let in_wave32 = self.reference(32)?;
        let in_wave64 = if self.has_subgroups { &self.reference(64)? } else { &in_wave32 };
        for (way, engine, wave, expected, is_varied) in [
            ("the optimised IR", Engine::Ir, 32, &in_wave32, true),
            ("wave32", Engine::Gfx1100, 32, &in_wave32, seed % 4 == 1),
            ("wave64", Engine::Gfx1100, 64, in_wave64, seed % 4 == 2),
        ] {
            let mut request = self.request(wave);
            if is_varied {
                vary_options(&mut request, &mut random);
            }
            self.check_way(way, &request, engine, expected)?;
        }
        if seed % 8 == 3 { self.check_spilling(&self.request(32)) } else { Ok(()) }
    }

    /// The other generations, each in a wave size that `seed` picks, and at times with other options or with spills.
    pub fn check_rdna2_and_rdna4(&self, seed: u64) -> Outcome {
        let wave = if seed.is_multiple_of(2) { 32 } else { 64 };
        let expected = self.reference(wave)?;
        for (way, engine) in [("gfx1030", Engine::Gfx1030), ("gfx1201", Engine::Gfx1201)] {
            let mut request = self.request(wave);
            request.target = engine.target().unwrap();
            match seed % 10 {
                0 | 1 => self.check_spilling(&request)?,
                2 | 3 => vary_options(&mut request, &mut Rng::with_seed(seed)),
                _ => {}
            }
            self.check_way(way, &request, engine, &expected)?;
        }
        Ok(())
    }

    /// The machine code at each width. Half of the programs get other options at one of the widths.
    pub fn check_dg2(&self, seed: u64) -> Outcome {
        let mut random = Rng::with_seed(seed);
        let mut expected = Buffers::new();
        for (index, (way, width)) in (0..).zip([("SIMD8", 8), ("SIMD16", 16), ("SIMD32", 32)]) {
            let mut request = self.request(width);
            request.target = Target::Dg2;
            request.preset = Preset::Intel;
            if index == 0 || self.has_subgroups {
                expected = self.reference_for(request.clone())?;
            }
            if seed % 8 == index {
                self.check_spilling(&request)?;
            }
            if seed % 6 == index {
                vary_options(&mut request, &mut random);
            }
            self.check_way(way, &request, Engine::Dg2, &expected)?;
            // A vertex shader has only one width.
            if self.kind == Kind::Vertex {
                break;
            }
        }
        Ok(())
    }

    /// The machine code for sm86, at times with spills, and with other options for one of the three chips.
    pub fn check_nvidia(&self, seed: u64) -> Outcome {
        let mut request = self.request(32);
        request.target = Target::Sm86;
        request.preset = Preset::Nak;
        let expected = self.reference_for(request.clone())?;
        self.check_way("sm86", &request, Engine::Sm86, &expected)?;
        if seed % 4 == 3 {
            return self.check_spilling(&request);
        }
        vary_options(&mut request, &mut Rng::with_seed(seed));
        let (way, target, engine) = match seed % 4 {
            0 if self.kind.is_compute() => ("sm90", Target::Sm90, Engine::Sm90),
            1 => ("sm89", Target::Sm89, Engine::Sm89),
            _ => ("sm86 with other options", Target::Sm86, Engine::Sm86),
        };
        request.target = target;
        self.check_way(way, &request, engine, &expected)
    }

    /// The machine code for sm90, on a real GPU.
    pub fn check_silicon(&self, gpu: &Gpu) -> Outcome {
        let [input, output] = self.buffers();
        let buffers = vec![("In", input), ("Out", output)];
        if !self.kind.is_compute() {
            return Ok(());
        }
        let Some(kernel) = Kernel::compile(&self.request(32)) else { return Ok(()) };
        let actual = gpu.dispatch(&kernel, [1; 3], buffers).split_off(1);
        self.compare("silicon", &self.reference(32)?, &actual)
    }

    fn check_way(&self, way: &'static str, request: &Request, engine: Engine, expected: &Buffers) -> Outcome {
        let outcome = self.run(way, request, engine).and_then(|actual| self.compare(way, expected, &actual));
        let settings = || format!("{} {:?}, without {:?}", request.preset, request.options, request.skip);
        outcome.map_err(|(way, fault)| (way, format!("{fault}\n{}", settings())))
    }

    fn check_spilling(&self, request: &Request) -> Outcome {
        let stage = link_stages(request, None).unwrap().pop().unwrap();
        let job = serde_json::from_value(self.job(None)).unwrap();
        let parts = Parts { backends: registered::SHORT_OF_REGISTERS, ..Parts::ALL };
        let pipeline = Pipeline { backend: parts.backend(request.target).ok(), ..request.pipeline() };
        let emulator = parts.emulator(request.target).unwrap();
        let check = AssertUnwindSafe(|| check_stage(&stage, pipeline, emulator, &[job]));
        let checked = std::panic::catch_unwind(check).map_err(|_| ("spilling", "a panic".into()))?;
        match checked.map(|checked| checked.findings).as_deref() {
            Ok([Finding::Same]) => Ok(()),
            other => Err(("spilling", format!("{other:?}"))),
        }
    }

    /// The source goes through glslang to Mesa.
    pub fn check_llvmpipe(&self, device: &Lavapipe) -> Outcome {
        let expected = self.reference(32)?;
        let Some(code) = common::through_glslang(self.kind.extension(), &self.text) else { return Ok(()) };
        self.check_module_on_mesa("llvmpipe", device, code, &expected)
    }

    pub fn check_module_on_mesa(
        &self,
        way: &'static str,
        device: &Lavapipe,
        code: Vec<u32>,
        expected: &Buffers,
    ) -> Outcome {
        let actual = if self.kind.is_compute() {
            let buffer = |number, words| Binding { number, kind: DescriptorType::STORAGE_BUFFER, words };
            let [input, output] = self.buffers();
            device.dispatch(&code, &[buffer(0, input), buffer(1, output)], &[0]).split_off(1)
        } else {
            let untouched: Buffers = expected.iter().map(|words| vec![GAP; words.len()]).collect();
            device.capture(&[code], self.lanes, &untouched)
        };
        self.compare(way, expected, &actual)
    }
}

/// A preset, with about a quarter of the options changed and a few passes left out. Some options change results on
/// purpose, or the size of a subgroup.
fn vary_options(request: &mut Request, random: &mut Rng) {
    use Preset::*;
    request.preset = random.choice([Radv, Intel, Nak, V3d, Panfrost, Freedreno, Asahi, LowerAll, LowerNone]).unwrap();
    for option in shaderlens::options() {
        let value = match option.presets["radv"] {
            _ if ["native_integers", "subgroup_size"].contains(&option.name) || random.u8(..4) > 0 => continue,
            OptionValue::Switch(_) => random.bool().into(),
            _ if !option.bits.is_empty() => {
                option.bits.iter().map(|bit| bit.value * random.u32(..2)).sum::<u32>().into()
            }
            _ => random.choice(option.choices).unwrap_or(random.u32(..40)).into(),
        };
        request.options.insert(option.name.into(), value);
    }
    request.skip = shaderlens::passes().iter().filter(|_| random.u8(..16) == 0).map(|pass| pass.name.into()).collect();
}
