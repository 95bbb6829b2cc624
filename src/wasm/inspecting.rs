//! The profiler, the debugger and the account of the registers. Each takes a program that was linked at its debug level.

use std::ops::ControlFlow;

use js_sys::Function;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_time::{Duration, Instant};

use super::running::read_job;
use super::{decode, from_js, read_request, to_js};
use crate::api::debug::debug_program;
use crate::api::peak::explain_program;
use crate::api::profile::profile_program;
use crate::api::scan::scan_program;
use crate::parts::Parts;
use crate::{Debugged, Profile, ProfileOptions, Progress, RegisterPeaks, Scanned};

/// Making a result for JavaScript takes time, so progress is told no more often than this.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

pub fn profile(
    parts: &Parts,
    request: JsValue,
    program: &[u8],
    job: JsValue,
    options: JsValue,
    on_progress: Option<Function>,
) -> JsValue {
    let profile = read_request(request).and_then(|request| {
        let options = from_js::<Option<ProfileOptions>>(options)?.unwrap_or_default();
        Ok(profile_program(parts, &request, &decode(program)?, &read_job(job)?, &options, &mut teller(on_progress)))
    });
    to_js(&profile.unwrap_or_else(|diagnostics| Profile { diagnostics, ..Profile::default() }))
}

pub fn debug(parts: &Parts, request: JsValue, program: &[u8], job: JsValue, subject: JsValue) -> JsValue {
    let debugged = read_request(request)
        .and_then(|request| Ok(debug_program(parts, &request, &decode(program)?, &read_job(job)?, from_js(subject)?)));
    to_js(&debugged.unwrap_or_else(|diagnostics| Debugged { diagnostics, ..Debugged::default() }))
}

pub fn scan_frame(
    parts: &Parts,
    request: JsValue,
    program: &[u8],
    job: JsValue,
    on_progress: Option<Function>,
) -> JsValue {
    let scanned = read_request(request).and_then(|request| {
        Ok(scan_program(parts, &request, &decode(program)?, &read_job(job)?, &mut teller(on_progress)))
    });
    to_js(&scanned.unwrap_or_else(|diagnostics| Scanned { diagnostics, ..Scanned::default() }))
}

pub fn explain_registers(parts: &Parts, request: JsValue, program: &[u8]) -> JsValue {
    let peaks = read_request(request).and_then(|request| Ok(explain_program(parts, &request, &decode(program)?)));
    to_js(&peaks.unwrap_or_else(|diagnostics| RegisterPeaks { diagnostics, ..RegisterPeaks::default() }))
}

/// Calls `callback(resultSoFar, done, planned)` after the first part, and from time to time after that. The task ends if
/// the callback gives `false`, or throws.
fn teller<T: Serialize>(callback: Option<Function>) -> impl FnMut(Progress<T>) -> ControlFlow<()> {
    let mut last_told: Option<Instant> = None;
    move |Progress { done, planned, so_far }| {
        let is_due = last_told.is_none_or(|then| then.elapsed() >= PROGRESS_INTERVAL);
        let Some(callback) = callback.as_ref().filter(|_| is_due) else { return ControlFlow::Continue(()) };
        let answer = callback.call3(&JsValue::UNDEFINED, &to_js(&so_far()), &done.into(), &planned.into());
        last_told = Some(Instant::now());
        if answer.is_ok_and(|answer| answer != JsValue::FALSE) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }
}
