//! Shrinks a program that shows a fault, so that it fits in a bug report.

pub(crate) mod cuts;

use super::{Request, Source};

/// Shortens the text of each source and include for as long as `still_fails` holds, which it must of `request`.
///
/// The result is a local minimum: no declaration, statement, directive or operand can be left out of it.
pub fn reduce(request: &Request, mut still_fails: impl FnMut(&Request) -> bool) -> Request {
    let mut smallest = request.clone();
    let files = request.sources.len() + request.includes.len();
    loop {
        let mut has_shrunk = false;
        for index in 0..files {
            has_shrunk |= shorten_file(&mut smallest, index, &mut still_fails);
        }
        if !has_shrunk {
            return smallest;
        }
    }
}

/// The includes count after the sources.
fn file_mut(request: &mut Request, index: usize) -> &mut Source {
    request.sources.iter_mut().chain(&mut request.includes).nth(index).expect("a file")
}

/// Goes once through the cuts, from the largest to the smallest, and keeps each that leaves the fault.
fn shorten_file(request: &mut Request, index: usize, still_fails: &mut impl FnMut(&Request) -> bool) -> bool {
    let mut kept = file_mut(request, index).text.clone();
    let length = kept.len();
    let mut cuts = cuts::of(&kept);
    let mut next = 0;
    while let Some(cut) = cuts.get(next) {
        file_mut(request, index).text = cut.apply(&kept);
        if still_fails(request) {
            kept.clone_from(&file_mut(request, index).text);
            cuts = cuts::of(&kept);
        } else {
            next += 1;
        }
    }
    let has_shrunk = kept.len() < length;
    file_mut(request, index).text = kept;
    has_shrunk
}
