//! The capabilities that a module may declare.

use spirv::Capability::{self, *};

pub fn is_offered(capability: Capability) -> bool {
    #[rustfmt::skip]
    const OFFERED: &[Capability] = &[
        Matrix, Shader, Geometry, Tessellation, GeometryPointSize, TessellationPointSize, GeometryStreams,
        TransformFeedback, ClipDistance, CullDistance, MultiViewport, ShaderLayer, ShaderViewportIndex,
        ShaderViewportIndexLayerEXT, MultiView, DrawParameters, SampleRateShading, InterpolationFunction,
        DerivativeControl, DemoteToHelperInvocation, InputAttachment,

        Float16, Float64, Int8, Int16, Int64, Int64Atomics, AtomicStorage, AtomicStorageOps, AtomicFloat32AddEXT,
        AtomicFloat64AddEXT, IntegerFunctions2INTEL, DotProduct, DotProductInputAll, DotProductInput4x8Bit,
        DotProductInput4x8BitPacked, ExpectAssumeKHR, ReplicatedCompositesEXT,
        DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve, RoundingModeRTE, FloatControls2,

        StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16,
        StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8,
        PhysicalStorageBufferAddresses, VariablePointers, VariablePointersStorageBuffer,
        VulkanMemoryModel, VulkanMemoryModelDeviceScope,

        Sampled1D, Image1D, SampledRect, ImageRect, SampledBuffer, ImageBuffer, SampledCubeArray, ImageCubeArray,
        StorageImageMultisample, ImageMSArray, StorageImageExtendedFormats, StorageImageReadWithoutFormat,
        StorageImageWriteWithoutFormat, ImageQuery, ImageGatherExtended, MinLod,

        UniformBufferArrayDynamicIndexing, SampledImageArrayDynamicIndexing, StorageBufferArrayDynamicIndexing,
        StorageImageArrayDynamicIndexing, InputAttachmentArrayDynamicIndexing, UniformTexelBufferArrayDynamicIndexing,
        StorageTexelBufferArrayDynamicIndexing, ShaderNonUniform, RuntimeDescriptorArray,
        UniformBufferArrayNonUniformIndexing, SampledImageArrayNonUniformIndexing, StorageBufferArrayNonUniformIndexing,
        StorageImageArrayNonUniformIndexing, InputAttachmentArrayNonUniformIndexing,
        UniformTexelBufferArrayNonUniformIndexing, StorageTexelBufferArrayNonUniformIndexing,

        GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformShuffle,
        GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformQuad, SubgroupBallotKHR,
        SubgroupVoteKHR, GroupNonUniformRotateKHR, QuadControlKHR, CooperativeMatrixKHR,

        MeshShadingEXT, RayQueryKHR, RayTracingKHR, RayTraversalPrimitiveCullingKHR, RayCullMaskKHR,
        RayQueryPositionFetchKHR, RayTracingPositionFetchKHR,

        FragmentBarycentricKHR, FragmentShadingRateKHR, FragmentDensityEXT, StencilExportEXT, SparseResidency,
        FragmentShaderPixelInterlockEXT, FragmentShaderSampleInterlockEXT, ComputeDerivativeGroupQuadsKHR,
        ComputeDerivativeGroupLinearKHR, ShaderClockKHR, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
    ];
    OFFERED.contains(&capability)
}
