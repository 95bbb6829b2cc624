//! The TypeScript form of every public type. The build writes it to a file.
//!
//! wasm-bindgen would find only the types whose code the linker happens to keep in a module. If one is missing here,
//! `tsc` fails on the type that uses it.

use tsify::Tsify;

macro_rules! declarations {
    ($($name:ident)+) => {
        [$(<crate::$name as Tsify>::DECL),+]
    };
}

pub fn typescript() -> String {
    let declarations = declarations! {
        AsmInstruction Block BlockKind BufferData Compiled Datum Diagnostic Emit Engine EntryPoint Env GapRule
        GeometryData Group IdleOption InstanceData IrRequest Job LaneMask Layout Limiter Location Member MeshOutput
        Metric MetricInfo Note OffsetRule Opaque OptionBit OptionInfo OptionValue PassInfo Phase Port Preset Ran
        Register RegisterPressure Repeat Request Requirement RequirementKind Rewritten SceneData Severity ShownFile Side
        Slot Source Stage StageOutput Stats Strip SuppliedUniform SyntaxRule Target TargetInfo TaskOutput TextureData
        TokenRole Trace TracedPass UnitCounts Verdict Verification Verified WaveState Xfb XfbBuffer XfbGap XfbVarying

        Debugged DebugStep DebugSubject FaultKind FaultSource Finding FunctionProfile HeatMap LineProfile LiveValue
        LoopProfile PixelRun Printed Profile ProfileOptions RegisterPeak RegisterPeaks Scanned
    };
    [&declarations[..], &[crate::api::sources::BINARY_SOURCE]].concat().join("\n\n")
}
