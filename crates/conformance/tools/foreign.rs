//! Runs another compiler's gfx1100 code on the emulator, beside the interpreter on the module that it was made from.
//! `scripts/drivers/emulate.py` gets the code and describes what it expects.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use amd::abi::{Argument, Binding, Interface, Resource, Sampling};
use amd::generation::Family;
use amd::isa::{Reg, WaveSize};
use amd_emulator::{Code, Conventions, Launcher};
use ir::{Builtin, Shader, Varying};
use run::verify::{Finding, Reference, fitted_job};
use serde::Deserialize;
use shaderlens::internal::link_stages;
use shaderlens::{Request, Source};

/// An argument that our own code never takes.
const PIXEL: &str = "pixel's column and row";

/// Whole, partial and empty pixels, for up to eight samples.
const COVERAGE: [u32; 9] = [0xff, 0x01, 0x56, 0xff, 0xaa, 0x00, 0x0c, 0xe7, 0x82];

#[derive(Deserialize)]
struct Description {
    code: Vec<u32>,
    lanes: usize,
    samples: u32,
    /// Each argument, under the name that the head of our listings gives it, with its register.
    sgprs: BTreeMap<String, u16>,
    vgprs: BTreeMap<String, u16>,
    constant_sgprs: Vec<(u16, u32)>,
    descriptors: Vec<Descriptor>,
    /// The varying of each attribute: `VAR` and a location, or the name of a built-in.
    parameters: Vec<Option<String>>,
    lds_bytes: u32,
    scratch_bytes: u32,
    address_high: u32,
    sampler_offset: u32,
    sample_positions: u32,
}

#[derive(Deserialize)]
struct Descriptor {
    set: u32,
    binding: u32,
    offset: u32,
}

/// Prints a line for each module that does not agree on every job, and then the totals.
pub fn verify_all(folder: &Path, modules: &[PathBuf], jobs: u32) -> ExitCode {
    let mut totals = BTreeMap::<&str, u32>::new();
    for module in modules {
        let (verdict, detail) = match findings(&folder.join(module), jobs) {
            Err(error) => ("not run", error.to_string()),
            Ok(findings) => match findings.iter().max() {
                Some(Finding::Differs(difference)) => ("differs", difference.clone()),
                Some(&Finding::Inconclusive(reason)) if findings.contains(&Finding::Same) => {
                    ("same on some jobs, and inconclusive on the rest", reason.into())
                }
                Some(&Finding::Inconclusive(reason)) => ("inconclusive", reason.into()),
                Some(Finding::Same) | None => ("same", String::new()),
            },
        };
        if !detail.is_empty() {
            println!("{}: {verdict}: {detail}", module.with_extension("").display());
        }
        *totals.entry(verdict).or_default() += 1;
    }
    for (verdict, count) in &totals {
        println!("{count:5} {verdict}");
    }
    if totals.contains_key("differs") { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn findings(module: &Path, jobs: u32) -> Result<Vec<Finding>, Box<dyn Error>> {
    let description: Description = serde_json::from_slice(&std::fs::read(module.with_extension("json"))?)?;
    let request = Request::new([Source::spirv("module.spv", std::fs::read(module)?)]);
    let stage = link_stages(&request, None).ok().and_then(|mut stages| stages.pop()).ok_or("we refuse the module")?;
    let shader = &stage.shader;
    let capture = &stage.destination.capture;
    let interface = description.interface(shader)?;
    let launcher = Launcher { shader, capture, program: description.code(&interface) };

    let mut findings = Vec::new();
    for round in 0..jobs {
        let mut job = fitted_job(shader, capture, description.lanes, round);
        if description.samples > 1 {
            job.samples = Some(description.samples);
            job.coverage = COVERAGE.map(|mask| mask % (1 << description.samples)).into();
        }
        findings.push(Reference::new(shader, shader.clone(), capture, description.lanes, &job)?.compare(&launcher));
    }
    Ok(findings)
}

impl Description {
    fn code<'a>(&'a self, interface: &'a Interface) -> Code<'a> {
        Code {
            words: &self.code,
            family: Family::Rdna3,
            wave: if self.lanes == 64 { WaveSize::Wave64 } else { WaveSize::Wave32 },
            interface,
            conventions: Conventions {
                address_high: self.address_high,
                sampler_offset: self.sampler_offset,
                sample_positions: self.sample_positions,
                constant_sgprs: &self.constant_sgprs,
                pixel_vgpr: self.vgprs.get(PIXEL).copied().map(Reg::vgpr),
            },
            sgprs: Reg::SGPR_COUNT,
            vgprs: Reg::VGPR_COUNT,
        }
    }

    fn interface(&self, shader: &Shader) -> Result<Interface, String> {
        let sgprs = self.sgprs.iter().map(|(name, &index)| (name, Reg::sgpr(index)));
        let vgprs = self.vgprs.iter().map(|(name, &index)| (name, Reg::vgpr(index)));
        let mut arguments = Vec::new();
        for (name, reg) in sgprs.chain(vgprs).filter(|(name, _)| *name != PIXEL) {
            arguments.push((argument_named(name).ok_or_else(|| format!("the launcher has no {name}"))?, reg));
        }
        Ok(Interface {
            arguments,
            bindings: self.bindings(shader),
            parameters: self.parameters.iter().map(|name| varying_named(name.as_deref())).collect::<Result<_, _>>()?,
            lds_bytes: self.lds_bytes,
            scratch_bytes: self.scratch_bytes,
            ..Interface::default()
        })
    }

    fn bindings(&self, shader: &Shader) -> Vec<Binding> {
        let mut bindings = Vec::new();
        for &Descriptor { set, binding, offset } in &self.descriptors {
            for (id, variable) in shader.variables.iter() {
                if variable.decorations.set.unwrap_or(0) == set && variable.decorations.binding == Some(binding) {
                    bindings.push(Binding { resource: Resource::Variable(id), set, offset, is_combined: false });
                }
            }
        }
        bindings
    }
}

/// Among those of fragment and compute shaders.
fn argument_named(name: &str) -> Option<Argument> {
    use Argument::*;
    let mut known = vec![Rings, PushConstants, PrimitiveMask, GroupInfo, FrontFace, Ancillary, Coverage, LocalIds];
    known.extend((0..32).map(DescriptorSet));
    known.extend((0..256).step_by(4).map(PushConstant));
    known.extend((0..3).flat_map(|axis| [WorkgroupCount(axis), WorkgroupId(axis)]));
    known.extend((0..4).map(Position));
    for at in [Sampling::Sample, Sampling::Center, Sampling::Centroid] {
        known.extend([false, true].map(|is_linear| Barycentric { is_linear, at }));
    }
    known.into_iter().find(|argument| argument.to_string() == name)
}

fn varying_named(name: Option<&str>) -> Result<Varying, String> {
    // No instruction reads an attribute that has no name, so any varying will do.
    let name = name.unwrap_or("VAR0");
    if let Some(location) = name.strip_prefix("VAR").and_then(|digits| digits.parse().ok()) {
        return Ok(Varying::Location(location));
    }
    match name {
        "PNTC" => Ok(Varying::Builtin(Builtin::PointCoord, 0)),
        "PRIMITIVE_ID" => Ok(Varying::Builtin(Builtin::PrimitiveId, 0)),
        "VIEWPORT" => Ok(Varying::Builtin(Builtin::ViewportIndex, 0)),
        _ => Err(format!("the launcher has no varying {name}")),
    }
}
