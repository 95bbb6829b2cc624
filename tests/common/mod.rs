//! Outside tools that tests check against.

use std::process::Command;

/// Quad control, the two for fetching a triangle's positions, and cooperative matrices. Debian 12's tools predate them.
const RECENT_CAPABILITIES: [&str; 4] = ["5087", "5336", "5391", "6022"];

/// A command for `name`, or `None` after saying that the test is skipped because it is not installed.
/// With `SHADERLENS_REQUIRE_TOOLS` set, a missing tool fails the test instead.
pub fn tool(name: &str) -> Option<Command> {
    if Command::new(name).arg("--version").output().is_ok() {
        return Some(Command::new(name));
    }
    assert!(std::env::var_os("SHADERLENS_REQUIRE_TOOLS").is_none(), "{name} is required but not installed");
    eprintln!("skipped: {name} is not installed");
    None
}

/// Runs a tool on `input`, and gives what it printed. Its failure fails the test.
pub fn pipe(mut command: Command, input: impl AsRef<[u8]>) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let output = command.stdin(file.reopen().unwrap()).output().unwrap();
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// What glslang makes of Vulkan GLSL, for a stage such as `frag`.
#[track_caller]
#[allow(dead_code, reason = "not every suite has a use for it")]
pub fn through_glslang(stage: impl Into<&'static str>, text: &str) -> Option<Vec<u32>> {
    let mut glslang = tool("glslangValidator")?;
    let file = tempfile::NamedTempFile::new().unwrap();
    glslang.args(["--stdin", "-S", stage.into(), "--target-env", "vulkan1.2", "-o"]).arg(file.path());
    pipe(glslang, text);
    Some(std::fs::read(file).unwrap().as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect())
}

/// The module that glslang makes of HLSL whose entry point is `main`, or else its complaint.
#[allow(dead_code, reason = "not every suite has a use for it")]
pub fn hlsl_through_glslang(stage: &str, text: &str) -> Option<Result<Vec<u8>, String>> {
    let mut glslang = tool("glslangValidator")?;
    let folder = tempfile::tempdir().unwrap();
    let lines = text.lines().enumerate().map(|(number, line)| within_glslang_s_hlsl(number, line));
    std::fs::write(folder.path().join("a.hlsl"), Vec::from_iter(lines).join("\n")).unwrap();
    glslang.current_dir(&folder).args([
        "-D",
        "-V",
        "--keep-uncalled",
        "-S",
        stage,
        "-e",
        "main",
        "-o",
        "a.spv",
        "a.hlsl",
    ]);
    let complaint = String::from_utf8_lossy(&glslang.output().unwrap().stdout).replace("a.hlsl\n", "");
    Some(std::fs::read(folder.path().join("a.spv")).map_err(|_| complaint))
}

/// Works around three gaps in what glslang reads.
fn within_glslang_s_hlsl(number: usize, line: &str) -> String {
    match line.split_once(" = (") {
        // It cannot cast a zero to an array, so those variables start with no value.
        Some((declaration, _)) if line.ends_with("])0;") => format!("{declaration};"),
        // It takes a call in a global's initialiser for one in the function before, which it may then find recursive.
        _ if line.starts_with("static ") => format!("void before_line_{number}() {{}} {line}"),
        // It gives the size of a buffer of bytes in words.
        _ if line.trim() == "buffer.GetDimensions(ret);" => format!("{line} ret *= 4u;"),
        _ => line.into(),
    }
}

/// Has spirv-val check a module, unless it is older than one of the module's capabilities.
#[track_caller]
#[allow(dead_code, reason = "not every suite has a use for it")]
pub fn validate_spirv(words: &[u32]) {
    let Some(mut validator) = tool("spirv-val") else { return };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    validator.args(["--target-env", "vulkan1.2", "--scalar-block-layout"]).arg(file.path());
    let output = validator.output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    match complaint.trim().split_once("Invalid capability operand: ") {
        Some((_, capability)) if RECENT_CAPABILITIES.contains(&capability) => {
            eprintln!("skipped: this spirv-val does not know capability {capability}");
        }
        _ => assert!(output.status.success(), "spirv-val failed:\n{complaint}"),
    }
}
