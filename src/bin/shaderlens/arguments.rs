//! The command line's grammar.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Write};
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};
use options::Options;
use shaderlens::{Engine, Env, OptionValue, PassInfo, Preset, Request, Source, Stage, Target, TargetInfo};
use strum::VariantArray;

use crate::debug::DebugArguments;
use crate::metric::{Metric, Threshold};
use crate::profile::ProfileArguments;
use crate::reducing::ReduceArguments;
use crate::variants::Axis;

#[derive(Parser)]
#[command(version, about, after_long_help = describe_options())]
#[command(
    after_help = "Exit status: 0 success, 1 an error in a shader or a regression, 2 wrong usage or an unreadable file."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Colour diagnostics. On a terminal, or with `always`, they quote the source
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    pub color: ColorChoice,
    /// The name of standard input, which the file `-` stands for. Its extension tells the stage or language
    #[arg(long, global = true, value_name = "NAME", default_value = "<stdin>")]
    pub stdin_name: String,
}

#[derive(Subcommand)]
pub enum Command {
    /// Report diagnostics only
    Check {
        /// Link the files into one program, instead of checking each alone
        #[arg(long)]
        link: bool,
        #[command(flatten)]
        program: Program,
    },
    /// Link the files into one program and compile it
    #[command(after_long_help = describe_options())]
    Compile {
        #[arg(long, value_name = "KIND", default_value = "asm")]
        emit: Output,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
        /// Write one file for each stage into this folder
        #[arg(short, value_name = "DIR")]
        output: Option<PathBuf>,
        #[command(flatten)]
        program: Program,
    },
    /// Run the enabled lowerings on IR text
    Lower(IrFile),
    /// Optimise IR text
    Optimize(IrFile),
    /// Run one stage of the program, and print the result as JSON
    Run {
        #[arg(long, default_value_t, value_parser = one_of::<Engine>())]
        engine: Engine,
        /// Inputs, uniforms, buffers and textures
        #[arg(long, value_name = "JOB.json")]
        input: Option<PathBuf>,
        #[command(flatten)]
        program: Program,
    },
    /// Run the program before and after every pass and as machine code, and name the first step that changes a result
    Verify {
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        program: Program,
    },
    /// Run two shaders on the same inputs, and tell whether their results are the same. With --target, price both too
    #[command(mut_arg("target", |target| target.value_parser(target_or_all())))]
    Compare {
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
        /// Run this job, instead of seeded ones
        #[arg(long, value_name = "JOB.json")]
        input: Option<PathBuf>,
        #[command(flatten)]
        program: Program,
    },
    /// Compile each file alone to machine code, and print what it costs. A folder stands for the shaders in it
    #[command(mut_arg("target", |target| target.value_parser(target_or_all())))]
    Stats {
        #[command(flatten)]
        options: StatsOptions,
        #[command(flatten)]
        program: Program,
    },
    /// Run the machine code over a sample of a job, and tell what each line, loop and function executes
    Profile {
        #[command(flatten)]
        arguments: ProfileArguments,
        #[command(flatten)]
        program: Program,
    },
    /// Tell where the most registers are live, what they hold, and how many must go to gain a wave
    Registers {
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        program: Program,
    },
    /// Follow one pixel, vertex or invocation through the source, and find its first NaN
    Debug {
        #[command(flatten)]
        arguments: DebugArguments,
        #[command(flatten)]
        program: Program,
    },
    /// Shrink a program that gives an internal error, or a difference in `verify`, for a bug report
    Reduce {
        #[command(flatten)]
        arguments: ReduceArguments,
        #[command(flatten)]
        program: Program,
    },
    /// Print a script that completes this command's arguments
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct StatsOptions {
    /// Print one line of JSON for each shader
    #[arg(long)]
    pub json: bool,
    /// Report the shaders that are helped and hurt, against an earlier output of --json
    #[arg(long, value_name = "OLD.json")]
    pub baseline: Option<PathBuf>,
    /// Exit with status 1 if any shader is hurt
    #[arg(long, requires = "baseline")]
    pub fail_if_hurt: bool,
    /// The figures that decide whether a shader is helped or hurt
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = "cost", requires = "baseline")]
    #[arg(value_parser = Metric::parser())]
    pub metric: Vec<Metric>,
    /// Let no change of at most this many percent count as helped or hurt
    #[arg(long, value_name = "[METRIC=]PERCENT", value_delimiter = ',', requires = "baseline")]
    #[arg(value_parser = Threshold::parse)]
    pub threshold: Vec<Threshold>,
    /// Print the figures, or the comparison with the baseline, as Markdown
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// Compile with each of these values of a macro. An empty value leaves it undefined
    #[arg(long, value_name = "NAME=A,B", value_parser = Axis::parse)]
    pub vary: Vec<Axis>,
    /// Compile with each of these values of a specialisation constant or a WGSL override
    #[arg(long, value_name = "NAME=A,B", value_parser = Axis::parse)]
    pub vary_spec: Vec<Axis>,
    /// Put the worst in this figure first
    #[arg(long, value_name = "METRIC", value_parser = Metric::parser(), hide_possible_values = true)]
    pub sort: Option<Metric>,
    /// The number of threads [default: one for each core, or with --time one]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<usize>,
    /// Add the CPU time of each compilation
    #[arg(long)]
    pub time: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Output {
    /// Assembly, as the vendor's tools spell it
    Asm,
    /// The IR after every enabled lowering
    Ir,
    /// The code after each pass, the rules that fired, and the options that changed nothing
    Trace,
    /// Machine code
    Bin,
    /// A SPIR-V module for Vulkan
    Spirv,
    /// GLSL that can replace the source
    Glsl,
    /// WGSL for WebGPU
    Wgsl,
    /// Metal Shading Language
    Msl,
    /// HLSL for Direct3D 12
    Hlsl,
    /// The transform-feedback layout
    Xfb,
    /// Blocks, samplers, images, inputs and outputs
    Layout,
}

#[derive(Args)]
pub struct IrFile {
    pub file: PathBuf,
    /// Run these passes, in order, instead of the usual ones
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = pass())]
    pub passes: Option<Vec<String>>,
    #[command(flatten)]
    pub lowering: Lowering,
}

#[derive(Args)]
pub struct Lowering {
    #[arg(long, value_name = "NAME", value_parser = one_of::<Preset>())]
    #[arg(help = default_of_target("The option values to start from", Preset::default()))]
    pub preset: Option<Preset>,
    /// Set one option over the preset
    #[arg(long, value_name = "NAME=VALUE", value_parser = option)]
    set: Vec<(String, OptionValue)>,
}

impl Lowering {
    pub fn options(&self) -> BTreeMap<String, OptionValue> {
        self.set.iter().cloned().collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Targets {
    One(Target),
    All,
}

#[derive(Args)]
pub struct Program {
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    lowering: Lowering,
    #[arg(long, value_parser = target())]
    #[arg(help = format!("The chip to make machine code for [default: {}]", Target::default()))]
    target: Option<Targets>,
    #[arg(long, value_parser = wave_size())]
    #[arg(help = default_of_target("The number of lanes in a wave, or the SIMD width", Request::default().lanes()))]
    wave: Option<u32>,
    /// The stage of every file, instead of the one that its extension names
    #[arg(long, short = 'S', value_parser = one_of::<Stage>())]
    pub stage: Option<Stage>,
    /// The WGSL or SPIR-V entry point to compile [default: all, as one program]
    #[arg(long, short, value_name = "NAME")]
    entry: Option<String>,
    /// The API that the GLSL or SPIR-V is written for [default: told from the source]
    #[arg(long, value_parser = one_of::<Env>())]
    env: Option<Env>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for included files in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    pub include_folders: Vec<PathBuf>,
    /// Give a specialisation constant or a WGSL override a value, by its number or its name
    #[arg(long, value_name = "ID=VALUE", value_parser = specialisation)]
    spec: Vec<(String, String)>,
    /// The outputs to capture, as an application passes them to glTransformFeedbackVaryings
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    xfb_varyings: Vec<String>,
    /// Capture each of those in a buffer of its own
    #[arg(long)]
    xfb_separate: bool,
    /// Leave out these passes
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = skippable_pass())]
    skip: Vec<String>,
}

impl Program {
    pub fn targets(&self) -> Vec<Target> {
        match self.target {
            None => vec![Target::default()],
            Some(Targets::One(target)) => vec![target],
            Some(Targets::All) => Target::VARIANTS.into(),
        }
    }

    pub fn names_target(&self) -> bool {
        self.target.is_some()
    }

    /// For the first of the targets.
    pub fn request(&self, sources: Vec<Source>) -> Request {
        self.request_for(self.targets()[0], sources)
    }

    /// Among all targets, one that lacks the wave size has its own default.
    pub fn request_for(&self, target: Target, sources: Vec<Source>) -> Request {
        let has_size =
            |size: &u32| shaderlens::targets().iter().any(|info| info.name == target && info.wave_sizes.contains(size));
        let defines = self.defines.iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
        let mut request = Request::new(sources);
        request.target = target;
        request.preset = self.lowering.preset.unwrap_or(request.target.default_preset());
        request.options = self.lowering.options();
        request.wave = self.wave.filter(|size| self.target != Some(Targets::All) || has_size(size));
        request.env = self.env;
        request.entry_point.clone_from(&self.entry);
        request.defines = defines.map(|(name, value)| (name.into(), value.into())).collect();
        request.spec = self.spec.iter().cloned().collect();
        request.xfb_varyings = self.xfb_varyings.iter().map(|entry| unquoted(entry).into()).collect();
        request.skip.clone_from(&self.skip);
        request.xfb_separate = self.xfb_separate;
        request
    }

    /// An emulator runs the code of its own target, which then gives the default preset too.
    pub fn aim_at(&mut self, engine: Engine) {
        self.target = engine.target().map(Targets::One).or(self.target);
    }

    /// A driver's preset can be taken for its chip. This says so, unless a target was named.
    pub fn preset_note(&self) -> Option<String> {
        let preset = self.lowering.preset.filter(|_| self.target.is_none())?;
        let shown = Target::default();
        let meant = shaderlens::targets().into_iter().find(|target| target.default_preset == preset);
        let Some(TargetInfo { name, vendor, .. }) = meant else {
            let is_drivers = !matches!(preset, Preset::Webgl2 | Preset::LowerAll | Preset::LowerNone);
            return is_drivers
                .then(|| format!("there is no target for `--preset {preset}`, so this is code for {shown}"));
        };
        (name != shown).then(|| {
            format!(
                "`--preset {preset}` sets only options, so this is code for {shown}; `--target {name}` gives {vendor}'s"
            )
        })
    }
}

/// An entry of a list that is pasted from JavaScript or C is what is between its quotes.
fn unquoted(entry: &str) -> &str {
    let parts: Vec<_> = entry.split(['"', '\'']).collect();
    if let [_, name, _] = parts[..] { name } else { entry }
}

fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Display + FromStr<Err = strum::ParseError> + Clone + Send + Sync,
{
    PossibleValuesParser::new(T::VARIANTS.iter().map(T::to_string)).try_map(|name| name.parse::<T>())
}

/// The default that is shown is that of the default target.
fn default_of_target(help: &str, default: impl Display) -> String {
    format!("{help}; each target has its own default [default: {default}]")
}

fn target_names() -> Vec<PossibleValue> {
    let describe = |target: TargetInfo| {
        PossibleValue::new(target.name.to_string()).help(format!("{} {}", target.vendor, target.description))
    };
    shaderlens::targets().into_iter().map(describe).collect()
}

fn target() -> impl TypedValueParser<Value = Targets> {
    PossibleValuesParser::new(target_names()).try_map(|name| name.parse().map(Targets::One))
}

fn target_or_all() -> impl TypedValueParser<Value = Targets> {
    let all = PossibleValue::new("all").help("Every target, side by side");
    PossibleValuesParser::new(target_names().into_iter().chain([all]))
        .map(|name| name.parse().map_or(Targets::All, Targets::One))
}

fn wave_size() -> impl TypedValueParser<Value = u32> {
    let sizes = BTreeSet::from_iter(shaderlens::targets().into_iter().flat_map(|target| target.wave_sizes));
    PossibleValuesParser::new(sizes.iter().map(u32::to_string)).try_map(|lanes| lanes.parse::<u32>())
}

fn pass() -> PossibleValuesParser {
    one_of_passes(shaderlens::passes())
}

fn skippable_pass() -> PossibleValuesParser {
    let mut passes = shaderlens::passes();
    for pass in shaderlens::targets().into_iter().flat_map(|target| target.passes) {
        // The targets of one vendor share their passes.
        if passes.iter().all(|known| known.name != pass.name) {
            passes.push(pass);
        }
    }
    one_of_passes(passes)
}

fn one_of_passes(passes: impl IntoIterator<Item = PassInfo>) -> PossibleValuesParser {
    PossibleValuesParser::new(passes.into_iter().map(|pass| PossibleValue::new(pass.name).help(pass.summary)))
}

fn option(text: &str) -> Result<(String, OptionValue), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let hexadecimal = value.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let value = hexadecimal.map(OptionValue::Number).or_else(|| serde_json::from_str(value).ok());
    let value = value.ok_or("a value is true, false or a whole number")?;
    Options::default().set(name, value).map(|()| (name.into(), value))
}

fn specialisation(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(id, value)| (id.into(), value.into())).ok_or("expected ID=VALUE")
}

fn describe_options() -> String {
    options::OPTIONS.iter().fold("Options for --set:".into(), |mut text, row| {
        let _ = write!(text, "\n  {} [radv: {}]\n      {}", row.name, (row.get)(&Options::default()), row.summary);
        let bits: Vec<_> = row.bits().iter().map(|bit| format!("{:#x} {}", bit.value, bit.name)).collect();
        bits.chunks(4).fold(text, |text, line| format!("{text}\n      {}", line.join(", ")))
    })
}
