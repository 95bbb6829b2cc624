//! What a caller asks for. Every field has a default, so that later releases can add more.

use std::collections::BTreeMap;

use middle::pipeline::table::Pass;
use options::{OptionValue, Options, Preset};
use serde::{Deserialize, Serialize};
use source::Diagnostic;
use strum::{Display, EnumString, VariantArray};

use super::Source;
use crate::Target;
use crate::parts::Language;
use crate::pipeline::Pipeline;

/// A program, and how to compile it.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[serde(default)]
#[non_exhaustive]
pub struct Request {
    /// The compilation units of one program. Several may make up one stage.
    #[cfg_attr(target_arch = "wasm32", tsify(type = "(Source | BinarySource)[]"))]
    pub sources: Vec<Source>,
    /// The entry point of WGSL or SPIR-V sources to compile. If left out, all of them, which must then make one program.
    pub entry_point: Option<String>,
    /// Files that `#include` can name.
    pub includes: Vec<Source>,
    /// In JavaScript and on the command line, the target's own if left out.
    pub preset: Preset,
    /// Values over the preset's, under Mesa's names.
    pub options: BTreeMap<String, OptionValue>,
    /// What to make of each stage: IR and assembly, if this is left out. The layouts are always made.
    pub emit: Option<Vec<Emit>>,
    pub target: Target,
    /// The lanes of a wave: one of the target's sizes. If left out, its first, or the compiler's choice where the
    /// target has it choose. A stage that the target runs at only one size gets that.
    pub wave: Option<u32>,
    /// If left out, the one that the sources are valid in. Where that is both: Vulkan for SPIR-V, WGSL, MSL and HLSL,
    /// and otherwise OpenGL.
    pub env: Option<Env>,
    pub defines: BTreeMap<String, String>,
    /// Literals such as `3` or `true`, by the name of a specialisation constant or an override, or by its number.
    pub spec: BTreeMap<String, String>,
    /// What an application passes to `glTransformFeedbackVaryings`.
    pub xfb_varyings: Vec<String>,
    pub xfb_separate: bool,
    /// The names of passes to leave out. What a back end cannot do without, it does in a pass of its own.
    pub skip: Vec<String>,
}

impl Request {
    /// A request with every default: IR and assembly for the first target, under its preset.
    pub fn new(sources: impl IntoIterator<Item = Source>) -> Self {
        Self { sources: sources.into_iter().collect(), ..Self::default() }
    }

    /// The wave size that is asked for, or else the target's first. [`StageOutput::wave`](super::StageOutput::wave) is
    /// the one that a stage got.
    pub fn lanes(&self) -> u32 {
        self.checked_lanes().unwrap_or(self.wave.unwrap_or(self.target.chip().wave_sizes[0]))
    }

    /// Whether the compiler chooses the wave size of each stage.
    pub fn leaves_wave_open(&self) -> bool {
        let sets_subgroup_size = resolve_options(self.preset, &self.options).is_ok_and(|set| set.subgroup_size != 0);
        self.target.chip().chooses_wave_size && self.wave.is_none() && !sets_subgroup_size
    }

    pub(crate) fn wants(&self, emit: Emit) -> bool {
        self.emit.as_deref().unwrap_or(&[Emit::Ir, Emit::Asm]).contains(&emit)
    }

    /// Whether the sources alone must tell OpenGL's GLSL from Vulkan's.
    pub(crate) fn leaves_dialect_open(&self) -> bool {
        // Only OpenGL takes a list of varyings.
        self.env.is_none()
            && self.xfb_varyings.is_empty()
            && self.sources.iter().all(|source| source.language() == Language::Glsl)
    }

    pub(crate) fn prefers_vulkan(&self) -> bool {
        self.emit.iter().flatten().any(|emit| emit.prefers_vulkan())
    }

    /// A pipeline with the request's settings, which makes nothing until it is told what.
    #[doc(hidden)]
    pub fn pipeline(&self) -> Pipeline<'_> {
        Pipeline {
            lanes: self.lanes(),
            leaves_lanes_open: self.leaves_wave_open(),
            skipped: &self.skip,
            makes_final_ir: false,
            backend: None,
            keeps_hardware_ir: false,
        }
    }

    /// Another target's pass is no error, so that one list serves for all targets.
    pub(crate) fn check_skipped_passes(&self) -> Result<(), Diagnostic> {
        let of_targets =
            || Target::VARIANTS.iter().flat_map(|target| target.chip().optional_passes).map(|pass| pass.name);
        for name in self.skip.iter().filter(|&name| !of_targets().any(|known| known == name)) {
            Pass::named(name).map_err(|message| {
                // The targets of one vendor share their passes.
                let names = std::collections::BTreeSet::from_iter(of_targets());
                let hint = format!("the back ends' own are {}", Vec::from_iter(names).join(", "));
                Diagnostic::error(None, message).with_note(None, hint)
            })?;
        }
        Ok(())
    }

    pub(crate) fn checked_lanes(&self) -> Result<u32, Diagnostic> {
        let options = resolve_options(self.preset, &self.options)?;
        let subgroup_size = Some(options.subgroup_size).filter(|&size| size != 0);
        if let Some((size, wave)) = subgroup_size.zip(self.wave).filter(|(size, wave)| size != wave) {
            let message =
                format!("`subgroup_size` is {size}, but the wave has {wave} lanes; change one, or leave it out");
            return Err(Diagnostic::error(None, message));
        }
        let sizes = self.target.chip().wave_sizes;
        let lanes = subgroup_size.or(self.wave).unwrap_or(sizes[0]);
        if !sizes.contains(&lanes) {
            let mut offered = sizes.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
            if let Some(last_comma) = offered.rfind(',') {
                offered.replace_range(last_comma..=last_comma, " or");
            }
            return Err(Diagnostic::error(None, format!("a wave has {offered} lanes, not {lanes}")));
        }
        Ok(lanes)
    }
}

/// The options of [`lower`](super::lower) and [`optimize`](super::optimize).
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(hashmap_as_object))]
#[serde(default)]
#[non_exhaustive]
pub struct IrRequest {
    /// What diagnostics call the text.
    pub name: String,
    pub preset: Preset,
    pub options: BTreeMap<String, OptionValue>,
    /// The passes to run, in order, instead of the usual ones.
    pub passes: Option<Vec<String>>,
}

pub(super) fn resolve_passes(names: &[String]) -> Result<Vec<&'static Pass>, Diagnostic> {
    names.iter().map(|name| Pass::named(name).map_err(|message| Diagnostic::error(None, message))).collect()
}

pub(super) fn resolve_options(preset: Preset, values: &BTreeMap<String, OptionValue>) -> Result<Options, Diagnostic> {
    let mut options = Options::of(preset);
    for (name, &value) in values {
        options.set(name, value).map_err(|message| Diagnostic::error(None, message))?;
    }
    Ok(options)
}

/// An output of a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Emit {
    Ir,
    /// The code after each pass, and the options that changed nothing. It takes a compile for each enabled option.
    Trace,
    Asm,
    /// Machine code, with its statistics and no listing.
    Bin,
    /// A module for Vulkan 1.2.
    Spirv,
    /// GLSL 4.50, or ES 3.00 under the preset `webgl2`, that can replace the source.
    Glsl,
    /// WGSL for WebGPU.
    Wgsl,
    /// Metal Shading Language 3.1, or 3.2 where it needs that.
    Msl,
    /// HLSL for shader model 6.6.
    Hlsl,
}

impl Emit {
    /// Whether the output is for an API that binds resources as Vulkan does.
    pub(crate) fn prefers_vulkan(self) -> bool {
        matches!(self, Self::Spirv | Self::Wgsl | Self::Msl | Self::Hlsl)
    }
}

/// The API that GLSL is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Env {
    Gl,
    Vulkan,
}
