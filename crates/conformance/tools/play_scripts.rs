//! Plays piglit's scripts: see the library of this crate.

fn main() -> std::io::Result<std::process::ExitCode> {
    conformance::main()
}
