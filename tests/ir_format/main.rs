//! IR text of format version 1 stays readable, and keeps its meaning. Each `.ir` file was printed once, from the
//! shader of its name, and is never to be printed again.

#![cfg(not(target_arch = "wasm32"))]

use run::verify::{Finding, Reference, random_job};
use shaderlens::{IrRequest, Request, Source};
use source::SourceMap;

fn check(source: Source, text: &str) {
    assert!(text.starts_with("shaderlens_ir 1\n"));
    let stage = shaderlens::internal::link_stages(&Request::new([source]), None).unwrap().remove(0);
    let linked = &stage.shader;
    let capture = &stage.destination.capture;
    let reference = Reference::new(linked, linked.clone(), capture, 32, &random_job(linked, 0)).unwrap();
    let rewritten =
        [shaderlens::lower, shaderlens::optimize].map(|rewrite| rewrite(text, &IrRequest::default()).ir.unwrap());
    for text in [text, &rewritten[0], &rewritten[1]] {
        let mut sources = SourceMap::new();
        let file = sources.add("a.ir", text);
        assert_eq!(reference.compare_ir(&ir::parse(&sources, file).unwrap()), Finding::Same);
    }
}

#[test]
fn a_fragment_shader_after_every_lowering() {
    check(Source::new("shade.frag", include_str!("shade.frag")), include_str!("shade.ir"));
}

#[test]
fn a_compute_shader_with_its_variables_and_vectors() {
    check(Source::new("count.comp", include_str!("count.comp")), include_str!("count.ir"));
}
