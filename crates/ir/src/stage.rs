//! The stages of a pipeline.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

macro_rules! stages {
    ($($stage:ident $extension:literal $description:literal;)+) => {
        /// The stages, in pipeline order. Their text form is the usual file extension.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)] //
        #[derive(Display, EnumString, IntoStaticStr, VariantArray, Serialize, Deserialize)]
        pub enum Stage {
            $(#[strum(serialize = $extension)] $stage,)+
        }

        /// The stages, in pipeline order. Their text form is the usual file extension.
        // Users must allow for more stages, while the compiler's own matches must fail to build when one is added.
        // Across crates one enum cannot do both, so requests and results have this twin.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)] //
        #[derive(Display, EnumString, IntoStaticStr, VariantArray, Serialize, Deserialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(rename = "Stage"))]
        #[non_exhaustive]
        pub enum PublicStage {
            $(#[strum(serialize = $extension)] #[serde(rename = $extension)] $stage,)+
        }

        impl Stage {
            /// The stage in a sentence, before the word "shader".
            pub const fn description(self) -> &'static str {
                match self {
                    $(Self::$stage => $description,)+
                }
            }

            pub const fn public(self) -> PublicStage {
                match self {
                    $(Self::$stage => PublicStage::$stage,)+
                }
            }
        }

        impl PublicStage {
            /// The stage in a sentence, before the word "shader".
            pub const fn description(self) -> &'static str {
                self.internal().description()
            }

            #[doc(hidden)]
            pub const fn internal(self) -> Stage {
                match self {
                    $(Self::$stage => Stage::$stage,)+
                }
            }
        }
    };
}

stages! {
    Vertex "vert" "vertex";
    TessControl "tesc" "tessellation control";
    TessEval "tese" "tessellation evaluation";
    Geometry "geom" "geometry";
    Task "task" "task";
    Mesh "mesh" "mesh";
    Fragment "frag" "fragment";
    Compute "comp" "compute";
    RayGeneration "rgen" "ray generation";
    Intersection "rint" "ray intersection";
    AnyHit "rahit" "ray any-hit";
    ClosestHit "rchit" "ray closest-hit";
    Miss "rmiss" "ray miss";
    Callable "rcall" "callable";
}

impl Stage {
    /// Whether its invocations run in workgroups, which share memory and barriers.
    pub const fn has_workgroups(self) -> bool {
        matches!(self, Self::Compute | Self::Task | Self::Mesh)
    }

    /// Whether several invocations write one set of outputs, so that none can work on a copy of its own.
    pub const fn shares_outputs(self) -> bool {
        matches!(self, Self::TessControl | Self::Mesh)
    }

    pub fn is_ray_tracing(self) -> bool {
        (Self::RayGeneration..=Self::Callable).contains(&self)
    }
}
