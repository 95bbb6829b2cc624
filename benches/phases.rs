//! The native half of `npm run bench`, which reads what this prints.
//!
//! Takes a number of runs and some files. Prints a line of JSON for each file: the milliseconds of each phase of each
//! run. There are no runs if the file does not compile.

use std::time::Instant;

use shaderlens::{Emit, Request, Source, compile_with};

fn main() -> std::io::Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let Some(runs) = arguments.next().and_then(|runs| runs.parse::<u32>().ok()) else {
        eprintln!("Run `npm run bench`, which gives this program its files and prints a table.");
        return Ok(());
    };
    for path in arguments {
        let mut request = Request::new([Source::new(&path, source::decode(&std::fs::read(&path)?))]);
        request.emit = Some(vec![Emit::Bin]);
        let timed: Vec<_> = (0..runs).map_while(|_| time(&request)).collect();
        println!("{}", serde_json::json!(timed));
    }
    Ok(())
}

fn time(request: &Request) -> Option<Vec<(&'static str, f64)>> {
    let mut phases = Vec::with_capacity(256);
    let mut last = Instant::now();
    let mut ended = |phase| {
        let now = Instant::now();
        phases.push((phase, (now - last).as_secs_f64() * 1e3));
        last = now;
    };
    let ok = compile_with(request, None, &mut ended).ok;
    ended("result");
    ok.then_some(phases)
}
