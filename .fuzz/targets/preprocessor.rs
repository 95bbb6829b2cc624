//! A file, a file that it can include, and a macro from the command line, with a zero byte between them.

#![no_main]

use shaderlens::{Request, Source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.split(|&byte| byte == 0).map(source::decode);
    let mut request = Request::new(parts.next().map(|text| Source::new("a.frag", text)));
    request.includes.extend(parts.next().map(|text| Source::new("b", text)));
    request.defines.extend(parts.next().zip(parts.next()));
    shaderlens::check(&request, None);
});
