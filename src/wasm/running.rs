//! The functions that run a linked program. Their results have only their own diagnostics, not the linker's.

use wasm_bindgen::prelude::*;

use super::{decode, from_js, read_request, to_js};
use crate::api::compare::compare_programs;
use crate::api::running::{run_program, sample_job_of};
use crate::api::verify::verify_program;
use crate::parts::Parts;
use crate::{Diagnostic, Job, Ran, Verified};

pub fn run(parts: &Parts, request: JsValue, program: &[u8], engine: JsValue, job: JsValue) -> JsValue {
    let job = read_job(job);
    let ran = read_request(request)
        .and_then(|request| Ok(run_program(parts, &request, &decode(program)?, from_js(engine)?, &job?)));
    to_js(&ran.unwrap_or_else(|diagnostics| Ran { diagnostics, ..Ran::default() }))
}

pub fn verify(parts: &Parts, request: JsValue, program: &[u8]) -> JsValue {
    verdict(read_request(request).and_then(|request| Ok(verify_program(parts, &request, &decode(program)?))))
}

pub fn compare(before: JsValue, old: &[u8], after: JsValue, new: &[u8]) -> JsValue {
    verdict(read_request(before).and_then(|before| {
        Ok(compare_programs([(&before, &decode(old)?), (&read_request(after)?, &decode(new)?)], None))
    }))
}

pub fn sample_job(program: &[u8], stage: JsValue) -> JsValue {
    to_js(&decode(program).ok().and_then(|program| sample_job_of(&program, from_js(stage).ok()?)))
}

fn verdict(verified: Result<Verified, Vec<Diagnostic>>) -> JsValue {
    to_js(&verified.unwrap_or_else(|diagnostics| Verified { diagnostics, ..Verified::default() }))
}

pub(super) fn read_job(job: JsValue) -> Result<Job, Vec<Diagnostic>> {
    Job::read(serde_wasm_bindgen::Deserializer::from(job))
        .map_err(|fault| vec![Diagnostic::error(format!("the job is malformed: {fault}"))])
}
