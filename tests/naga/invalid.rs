//! What is wrong in WGSL, or not offered, gets a message of ours. `invalid.txt` has each module on one line, then
//! what the compiler says about it, then an empty line.

use shaderlens::compile;

use crate::request;

#[test]
fn each_fault_is_told_in_wgsls_terms() {
    let cases = Vec::from_iter(include_str!("invalid.txt").trim_end().split("\n\n"));
    assert!(cases.len() > 80);
    for case in cases {
        let (text, expected) = case.split_once('\n').unwrap();
        let said: Vec<_> = compile(&request("a.wgsl", text)).diagnostics.iter().map(ToString::to_string).collect();
        assert_eq!(said.join("\n"), expected, "{text}");
    }
}
