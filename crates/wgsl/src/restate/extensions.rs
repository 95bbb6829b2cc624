//! Directives, and the features that are not offered.

use source::Diagnostic;

use super::{Restater, Result};
use crate::syntax::{Directive, Word};

/// The extensions that naga needs to be told of.
const PASSED_ON: [&str; 6] =
    ["f16", "clip_distances", "dual_source_blending", "primitive_index", "draw_index", "wgpu_f64"];

/// These are always on, whether or not a file `requires` them.
const LANGUAGE_FEATURES: [&str; 12] = [
    "fragment_depth",
    "immediate_address_space",
    "packed_4x8_integer_dot_product",
    "pointer_composite_access",
    "readonly_and_readwrite_storage_textures",
    "subgroup_id",
    "subgroup_uniformity",
    "swizzle_assignment",
    "texture_and_sampler_let",
    "texture_formats_tier1",
    "uniform_buffer_standard_layout",
    "unrestricted_pointer_parameters",
];

/// Refuses a built-in type, function or value of a feature that a file can use without a directive.
pub fn check_offered(name: Word) -> Result<()> {
    let feature = match name.text {
        "buffer" | "bufferView" | "bufferArrayView" | "bufferLength" => "buffer_view",
        "binding_array" => "sized_binding_array",
        "global_invocation_index" | "workgroup_index" => "linear_indexing",
        _ => return Ok(()),
    };
    Err(Diagnostic::error(name.span, format!("`{}`, of the language feature `{feature}`, is not supported", name.text)))
}

impl Restater<'_> {
    pub(super) fn directives(&mut self) -> Result<()> {
        for directive in &self.file.directives {
            let refuse = |what: &str, name: &Word| {
                Err(Diagnostic::error(name.span, format!("the {what} `{}` is not supported", name.text)))
            };
            match directive {
                // naga has the subgroup functions, and refuses the directive that browsers want before them.
                Directive::Enable(name) if name.text == "subgroups" => {}
                Directive::Enable(name) if PASSED_ON.contains(&name.text) => {
                    self.has_f16 |= name.text == "f16";
                    self.put(&format!("enable {};", name.text), name.span);
                }
                Directive::Enable(name) => return refuse("extension", name),
                Directive::Requires(name) if LANGUAGE_FEATURES.contains(&name.text) => {}
                Directive::Requires(name) => return refuse("language feature", name),
                Directive::Diagnostic(filter) => {
                    self.attribute_contents(filter)?;
                    self.put(";", filter.span);
                }
            }
        }
        Ok(())
    }
}
