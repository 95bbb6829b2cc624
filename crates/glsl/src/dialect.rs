//! Which GLSL a unit is written in, and the gates that say which dialects have a feature.

use std::fmt;

use bitflags::bitflags;
use ir::Stage;
use strum::VariantArray;

use crate::extensions::{Extension, Extensions};

pub const DESKTOP_VERSIONS: [u16; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
pub const ES_VERSIONS: [u16; 4] = [100, 300, 310, 320];

/// In place of a version, for a feature that no version has.
pub const NEVER: u16 = u16::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub number: u16,
    pub es: bool,
}

impl Version {
    pub const fn desktop(number: u16) -> Self {
        Self { number, es: false }
    }

    pub const fn es(number: u16) -> Self {
        Self { number, es: true }
    }

    /// Whether this is at least the given desktop or ES version, whichever applies.
    pub fn reaches(self, desktop: u16, es: u16) -> bool {
        self.number >= if self.es { es } else { desktop }
    }

    /// Desktop drivers have always had rectangle textures on without being asked.
    pub fn default_extensions(self) -> Extensions {
        Extensions::of(if self.es { &[] } else { &[Extension::ARB_texture_rectangle] })
    }

    fn directive(self) -> String {
        format!("`#version {}{}`", self.number, if self.es && self.number > 100 { " es" } else { "" })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "GLSL {}{}.{:02}", if self.es { "ES " } else { "" }, self.number / 100, self.number % 100)
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Stages: u16 {
        const VERTEX = 1 << Stage::Vertex as u8;
        const CONTROL = 1 << Stage::TessControl as u8;
        const EVALUATION = 1 << Stage::TessEval as u8;
        const GEOMETRY = 1 << Stage::Geometry as u8;
        const FRAGMENT = 1 << Stage::Fragment as u8;
        const COMPUTE = 1 << Stage::Compute as u8;
        const TASK = 1 << Stage::Task as u8;
        const MESH = 1 << Stage::Mesh as u8;
        const RAY_GENERATION = 1 << Stage::RayGeneration as u8;
        const INTERSECTION = 1 << Stage::Intersection as u8;
        const ANY_HIT = 1 << Stage::AnyHit as u8;
        const CLOSEST_HIT = 1 << Stage::ClosestHit as u8;
        const MISS = 1 << Stage::Miss as u8;
        const CALLABLE = 1 << Stage::Callable as u8;
        /// Any stage with workgroups, while an extension gives it derivatives.
        const DERIVATIVE_GROUPS = 1 << 15;
    }
}

impl Stages {
    pub const TESSELLATION: Self = Self::CONTROL.union(Self::EVALUATION);
    /// The stages whose inputs are arrays over vertices.
    pub const PRIMITIVE: Self = Self::TESSELLATION.union(Self::GEOMETRY);
    pub const BEFORE_RASTER: Self = Self::PRIMITIVE.union(Self::VERTEX);
    pub const GRAPHICS: Self = Self::BEFORE_RASTER.union(Self::FRAGMENT);
    pub const MESH_PIPELINE: Self = Self::TASK.union(Self::MESH);
    pub const WORKGROUPS: Self = Self::COMPUTE.union(Self::MESH_PIPELINE);
    /// The stages whose invocations have neighbours to take derivatives with.
    pub const QUADS: Self = Self::FRAGMENT.union(Self::DERIVATIVE_GROUPS);
    pub const HITS: Self = Self::ANY_HIT.union(Self::CLOSEST_HIT);
    /// The stages that run for one primitive of a scene.
    pub const HIT_GROUP: Self = Self::HITS.union(Self::INTERSECTION);
    /// The stages that a ray invokes.
    pub const ON_RAY: Self = Self::HIT_GROUP.union(Self::MISS);
    /// The stages that can trace a ray.
    pub const TRACING: Self = Self::RAY_GENERATION.union(Self::CLOSEST_HIT).union(Self::MISS);
    pub const RAY_PIPELINE: Self = Self::ON_RAY.union(Self::RAY_GENERATION).union(Self::CALLABLE);

    pub fn has(self, stage: Stage) -> bool {
        self.bits() & (1 << stage as u8) != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    OpenGl,
    Vulkan,
}

/// The dialects that have some feature.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    desktop: u16,
    es: u16,
    /// Any of these gives the feature in any version.
    extensions: Extensions,
    stages: Stages,
    /// The version from which the core profile lacks the feature. If there is one, ES lacks it from 3.00.
    removed: u16,
    api: Option<Api>,
}

/// The gate of what these desktop and ES versions, and all later ones, have.
pub const fn since(desktop: u16, es: u16) -> Gate {
    Gate { desktop, es, extensions: Extensions::of(&[]), stages: Stages::all(), removed: NEVER, api: None }
}

/// The gate of what only extensions give.
pub const fn with(extensions: &[Extension]) -> Gate {
    since(NEVER, NEVER).or(extensions)
}

impl Gate {
    /// Any of these extensions gives the feature too.
    pub const fn or(self, extensions: &[Extension]) -> Self {
        Self { extensions: self.extensions.union(Extensions::of(extensions)), ..self }
    }

    pub const fn only(self, stages: Stages) -> Self {
        Self { stages, ..self }
    }

    /// The core profile lacks the feature from this version on, and ES from 3.00.
    pub const fn removed(self, removed: u16) -> Self {
        Self { removed, ..self }
    }

    pub const fn under(self, api: Api) -> Self {
        Self { api: Some(api), ..self }
    }

    pub fn has_stage(self, stage: Stage) -> bool {
        self.stages.has(stage)
    }
}

/// All that decides which features a place in a unit can use.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub version: Version,
    /// `#version` names the compatibility profile.
    pub compatibility_profile: bool,
    pub api: Api,
    pub stage: Stage,
    pub extensions: Extensions,
}

/// Why a dialect lacks a feature.
pub struct Refusal {
    /// The end of a sentence about the feature.
    pub reason: String,
    /// What would allow it.
    pub hint: Option<String>,
}

impl Dialect {
    pub fn is_compatibility(&self) -> bool {
        self.compatibility_profile || self.extensions.contains(Extension::ARB_compatibility)
    }

    #[inline]
    pub fn allows(&self, gate: Gate) -> bool {
        self.has_reached(gate)
            && self.is_among(gate.stages)
            && !self.has_removed(gate)
            && gate.api.is_none_or(|api| api == self.api)
    }

    fn is_among(&self, stages: Stages) -> bool {
        const DERIVATIVES: Extensions =
            Extensions::of(&[Extension::KHR_compute_shader_derivatives, Extension::NV_compute_shader_derivatives]);
        stages.has(self.stage)
            || (stages.contains(Stages::DERIVATIVE_GROUPS)
                && self.stage.has_workgroups()
                && self.extensions.intersects(DERIVATIVES))
    }

    fn has_reached(&self, gate: Gate) -> bool {
        self.version.reaches(gate.desktop, gate.es) || self.extensions.intersects(gate.extensions)
    }

    fn has_removed(&self, gate: Gate) -> bool {
        gate.removed != NEVER && self.version.reaches(gate.removed, 300) && !self.is_compatibility()
    }

    /// Explains a gate that this dialect does not pass.
    #[cold]
    pub fn refusal(&self, gate: Gate) -> Refusal {
        if !self.is_among(gate.stages) {
            let stages = Stage::VARIANTS.iter().filter(|&&stage| gate.stages.has(stage));
            let stages: Vec<_> = stages.map(|stage| stage.description()).collect();
            let hint = if gate.stages.contains(Stages::DERIVATIVE_GROUPS) && self.stage.has_workgroups() {
                "only fragment shaders have it, without `#extension GL_KHR_compute_shader_derivatives : enable`".into()
            } else {
                format!("only {} shaders have it", stages.join(" and "))
            };
            return Refusal {
                reason: format!("is not available in a {} shader", self.stage.description()),
                hint: Some(hint),
            };
        }
        if let Some(api) = gate.api.filter(|&api| api != self.api) {
            let reason = match api {
                Api::Vulkan => "is only available in Vulkan GLSL",
                Api::OpenGl => "is not available in Vulkan GLSL",
            };
            return Refusal { reason: reason.into(), hint: None };
        }
        let hint = if self.has_removed(gate) { self.older_dialect_hint(gate) } else { self.newer_dialect_hint(gate) };
        Refusal { reason: format!("is not available in {}", self.version), hint }
    }

    fn older_dialect_hint(&self, gate: Gate) -> Option<String> {
        if !self.version.es {
            Some(format!("`#version {} compatibility` has it", self.version.number.max(150)))
        } else if gate.es == 100 {
            Some("`#version 100` has it".into())
        } else {
            None
        }
    }

    fn newer_dialect_hint(&self, gate: Gate) -> Option<String> {
        let mut ways = Vec::new();
        let number = if self.version.es { gate.es } else { gate.desktop };
        if number != NEVER {
            ways.push(Version { number, ..self.version }.directive());
        }
        if let Some(extension) = gate.extensions.iter().find(|extension| extension.is_offered(self.version.es)) {
            ways.push(format!("`#extension GL_{} : enable`", <&str>::from(extension)));
        }
        if ways.is_empty() { None } else { Some(format!("it needs {}", ways.join(" or "))) }
    }
}
