//! The catalogue of options, which the page and `--help` show.

#![cfg(not(target_arch = "wasm32"))]

use shaderlens::{Emit, OptionValue, Request, Source, compile, options};

#[test]
fn every_option_changes_the_ir_of_its_example() {
    for option in options() {
        let ir = |value: OptionValue| {
            let mut request = Request::new([Source::new("a.frag", option.example.as_str())]);
            request.emit = Some(vec![Emit::Ir]);
            request.options.insert(option.name.into(), value);
            let mut compiled = compile(&request);
            assert!(compiled.ok, "{}: {:?}", option.name, compiled.diagnostics);
            compiled.stages.remove(0).ir
        };
        let usual = option.presets["radv"];
        let other = if let OptionValue::Switch(on) = usual { OptionValue::Switch(!on) } else { OptionValue::Number(0) };
        assert_ne!(ir(usual), ir(other), "{}", option.name);
    }
}
