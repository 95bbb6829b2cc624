//! Runs instructions that are written by hand.

use intel_emulator::{Bindings, Code, Fault, Thread, Workgroup};
use intel_isa::message::{Lengths, Message};
use intel_isa::{Detail, Instruction, Register};
use run::memory::Memory;

/// A SIMD16 thread in which each dword of the first sixteen registers holds its own number.
pub fn counting_thread() -> Thread {
    let mut thread = Thread::new(0xffff, 0);
    thread.set_dwords(Register::General(0), 0..128);
    thread
}

/// Adds the message that ends the thread.
pub fn run(
    instructions: &[Instruction],
    thread: Thread,
    bindings: &Bindings,
    memory: &mut Memory,
) -> Result<Thread, Fault> {
    let mut end = Instruction::send(8, Message::EndOfThread, Lengths { payload: 1, ..Lengths::default() }, 0, 127, 0);
    if let Detail::Send(send) = &mut end.detail {
        send.ends_thread = true;
    }
    let words: Vec<u32> = instructions.iter().chain([&end]).flat_map(|one| one.encode().unwrap()).collect();
    let code = Code::decode(&words);
    let mut group = Workgroup::new(&code, bindings, vec![thread], 0);
    group.run(memory, 100).map_err(|error| error.fault)?;
    Ok(group.threads.remove(0))
}
