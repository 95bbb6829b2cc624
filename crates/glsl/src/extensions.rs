//! The extensions on offer. What each one allows is written in the gates that name it.

use strum::{IntoStaticStr, VariantArray};

macro_rules! extensions {
    (desktop { $($desktop:ident)+ } es { $($es:ident)+ } both { $($both:ident)+ }) => {
        /// An extension, without its `GL_`.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
        pub enum Extension {
            $($desktop,)+ $($es,)+ $($both,)+
        }

        impl Extension {
            pub fn is_offered(self, es: bool) -> bool {
                match self {
                    $(Self::$desktop)|+ => !es,
                    $(Self::$es)|+ => es,
                    $(Self::$both)|+ => true,
                }
            }
        }
    };
}

extensions! {
    desktop {
        AMD_conservative_depth AMD_gpu_shader_half_float AMD_gpu_shader_int16 ARB_ES3_1_compatibility
        ARB_arrays_of_arrays ARB_bindless_texture ARB_compatibility ARB_compute_shader ARB_conservative_depth ARB_cull_distance
        ARB_derivative_control ARB_draw_buffers ARB_draw_instanced ARB_enhanced_layouts ARB_explicit_attrib_location
        ARB_explicit_uniform_location ARB_fragment_coord_conventions ARB_fragment_layer_viewport
        ARB_fragment_shader_interlock ARB_gpu_shader5 ARB_gpu_shader_fp64 ARB_gpu_shader_int64 ARB_sample_shading
        ARB_separate_shader_objects ARB_shader_atomic_counter_ops ARB_shader_atomic_counters ARB_shader_ballot
        ARB_shader_bit_encoding ARB_shader_clock ARB_shader_draw_parameters ARB_shader_group_vote
        ARB_shader_image_load_store ARB_shader_image_size ARB_shader_precision ARB_shader_stencil_export
        ARB_shader_storage_buffer_object ARB_shader_subroutine ARB_shader_texture_image_samples ARB_shader_texture_lod
        ARB_shader_viewport_layer_array ARB_shading_language_420pack ARB_shading_language_include
        ARB_shading_language_packing ARB_sparse_texture2 ARB_sparse_texture_clamp ARB_tessellation_shader
        ARB_texture_cube_map_array ARB_texture_gather ARB_texture_multisample ARB_texture_query_levels
        ARB_texture_query_lod ARB_texture_rectangle ARB_uniform_buffer_object ARB_vertex_attrib_64bit ARB_viewport_array
        EXT_ray_cull_mask EXT_ray_flags_primitive_culling EXT_ray_query EXT_ray_tracing EXT_ray_tracing_position_fetch
        EXT_shader_realtime_clock EXT_texture_array NV_shader_atomic_int64
    }
    es {
        ANGLE_clip_cull_distance ANGLE_multi_draw EXT_blend_func_extended EXT_conservative_depth EXT_draw_buffers
        EXT_frag_depth EXT_geometry_shader EXT_gpu_shader5 EXT_shader_implicit_conversions EXT_shader_io_blocks
        EXT_shader_non_constant_global_initializers EXT_shader_texture_lod EXT_shadow_samplers EXT_tessellation_shader
        EXT_texture_cube_map_array NV_shader_noperspective_interpolation OES_EGL_image_external_essl3
        OES_geometry_shader OES_gpu_shader5 OES_shader_io_blocks OES_shader_multisample_interpolation
        OES_standard_derivatives OES_tessellation_shader OES_texture_3D OES_texture_cube_map_array
    }
    both {
        AMD_shader_trinary_minmax EXT_buffer_reference EXT_buffer_reference2 EXT_buffer_reference_uvec2
        EXT_control_flow_attributes EXT_control_flow_attributes2 EXT_debug_printf EXT_demote_to_helper_invocation
        EXT_expect_assume EXT_fragment_invocation_density EXT_fragment_shader_barycentric EXT_fragment_shading_rate
        EXT_integer_dot_product EXT_maximal_reconvergence EXT_mesh_shader EXT_multiview EXT_nonuniform_qualifier
        EXT_null_initializer EXT_samplerless_texture_functions EXT_scalar_block_layout EXT_shader_16bit_storage
        EXT_shader_8bit_storage EXT_shader_atomic_float EXT_shader_atomic_float2 EXT_shader_atomic_int64
        EXT_shader_explicit_arithmetic_types EXT_shader_explicit_arithmetic_types_float16
        EXT_shader_explicit_arithmetic_types_float32 EXT_shader_explicit_arithmetic_types_float64
        EXT_shader_explicit_arithmetic_types_int16 EXT_shader_explicit_arithmetic_types_int32
        EXT_shader_explicit_arithmetic_types_int64 EXT_shader_explicit_arithmetic_types_int8
        EXT_shader_framebuffer_fetch EXT_shader_image_load_formatted EXT_shader_integer_mix EXT_shader_quad_control
        EXT_shader_subgroup_extended_types_float16 EXT_shader_subgroup_extended_types_int16
        EXT_shader_subgroup_extended_types_int64 EXT_shader_subgroup_extended_types_int8
        EXT_subgroup_uniform_control_flow EXT_terminate_invocation EXT_texture_shadow_lod
        GOOGLE_cpp_style_line_directive GOOGLE_include_directive INTEL_shader_integer_functions2
        KHR_compute_shader_derivatives KHR_cooperative_matrix KHR_memory_scope_semantics KHR_shader_subgroup_arithmetic
        KHR_shader_subgroup_ballot KHR_shader_subgroup_basic KHR_shader_subgroup_clustered KHR_shader_subgroup_quad
        KHR_shader_subgroup_rotate KHR_shader_subgroup_shuffle KHR_shader_subgroup_shuffle_relative
        KHR_shader_subgroup_vote MESA_shader_integer_functions NV_compute_shader_derivatives OVR_multiview
        OVR_multiview2
    }
}

impl Extension {
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.strip_prefix("GL_")?;
        Self::VARIANTS.iter().copied().find(|&extension| <&str>::from(extension) == name)
    }

    /// The extension with those that enabling it enables too.
    pub fn with_implied(self) -> Extensions {
        use Extension::*;
        let implied: &[Self] = match self {
            EXT_geometry_shader | EXT_tessellation_shader => &[EXT_shader_io_blocks],
            OES_geometry_shader | OES_tessellation_shader => &[OES_shader_io_blocks],
            EXT_buffer_reference2 | EXT_buffer_reference_uvec2 => &[EXT_buffer_reference],
            AMD_gpu_shader_half_float | EXT_shader_subgroup_extended_types_float16 => {
                &[EXT_shader_explicit_arithmetic_types_float16]
            }
            AMD_gpu_shader_int16 | EXT_shader_subgroup_extended_types_int16 => {
                &[EXT_shader_explicit_arithmetic_types_int16]
            }
            EXT_shader_subgroup_extended_types_int8 => &[EXT_shader_explicit_arithmetic_types_int8],
            EXT_shader_subgroup_extended_types_int64 => &[EXT_shader_explicit_arithmetic_types_int64],
            ARB_shader_ballot => &[ARB_gpu_shader_int64],
            KHR_cooperative_matrix => &[KHR_memory_scope_semantics],
            ARB_sparse_texture_clamp => &[ARB_sparse_texture2],
            EXT_shader_atomic_float2 => &[EXT_shader_atomic_float],
            EXT_control_flow_attributes2 => &[EXT_control_flow_attributes],
            OVR_multiview2 => &[OVR_multiview],
            GOOGLE_include_directive => &[GOOGLE_cpp_style_line_directive],
            EXT_shader_explicit_arithmetic_types => &[
                EXT_shader_explicit_arithmetic_types_float16,
                EXT_shader_explicit_arithmetic_types_float32,
                EXT_shader_explicit_arithmetic_types_float64,
                EXT_shader_explicit_arithmetic_types_int8,
                EXT_shader_explicit_arithmetic_types_int16,
                EXT_shader_explicit_arithmetic_types_int32,
                EXT_shader_explicit_arithmetic_types_int64,
            ],
            _ if <&str>::from(self).starts_with("KHR_shader_subgroup") => &[KHR_shader_subgroup_basic],
            _ => &[],
        };
        Extensions::of(implied).union(Extensions::of(&[self]))
    }
}

/// A set of extensions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extensions([u64; 3]);

const _: () = assert!(Extension::VARIANTS.len() <= 8 * size_of::<Extensions>());

impl Extensions {
    pub const fn of(list: &[Extension]) -> Self {
        let [first, ref rest @ ..] = *list else { return Self([0; 3]) };
        let mut set = Self::of(rest);
        set.0[first as usize / 64] |= 1 << (first as usize % 64);
        set
    }

    pub const fn union(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] | x, self.0[1] | y, self.0[2] | z])
    }

    pub fn without(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] & !x, self.0[1] & !y, self.0[2] & !z])
    }

    pub fn intersects(self, other: Self) -> bool {
        self.without(other) != self
    }

    pub fn contains(self, extension: Extension) -> bool {
        self.intersects(Self::of(&[extension]))
    }

    pub fn iter(self) -> impl Iterator<Item = Extension> {
        Extension::VARIANTS.iter().copied().filter(move |&extension| self.contains(extension))
    }
}
