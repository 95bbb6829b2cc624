//! Outside tools that tests check against.

use std::process::Command;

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
pub fn pipe(mut command: Command, input: &str) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let output = command.stdin(file.reopen().unwrap()).output().unwrap();
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
