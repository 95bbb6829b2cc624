//! Messages that neither ANV's kernels nor our compiler send, and messages that are wrong.

use intel_emulator::{Barycentrics, Bindings, Fault, Surface, Thread};
use intel_isa::message::{self, *};
use intel_isa::{Instruction, Register, Swsb, TokenMode};
use run::memory::Memory as DeviceMemory;
use run::resources::{Buffer, Image};
use run::texture::{self, Layout};

use crate::bench;

const LOAD: Access = Access {
    memory: Memory::Global,
    operation: Operation::Load,
    surface: message::Surface::BindingTable(0),
    address_size: AddressSize::A32,
    data_size: DataSize::D32,
    shape: Shape::Vector(1),
    cache_control: 0,
};

/// The payload is in `r0`, the data in `r8`, and the response goes to `r20`.
fn send(exec_size: u8, message: Message, [payload, data, response]: [u8; 3]) -> Instruction {
    let send = Instruction::send(exec_size, message, Lengths { payload, data, response }, 20, 0, 8);
    Instruction { swsb: Swsb::token(0, TokenMode::Set), ..send }
}

fn register(thread: &Thread, number: u8) -> [u32; 8] {
    std::array::from_fn(|index| thread.dword(Register::General(number), index))
}

#[test]
fn the_load_store_cache_reaches_a_storage_image() {
    let mut memory = DeviceMemory::default();
    let image = Image { address: memory.allocate_dwords(&[7; 24]), layout: Layout::new(texture::Shape::D1, [6, 1, 1]) };
    let bindings = Bindings { surfaces: vec![Surface::Image { image, is_array: false }], ..Bindings::default() };
    let typed = |operation, shape| Message::Access(Access { memory: Memory::Typed, operation, shape, ..LOAD });
    let code = [
        send(8, typed(Operation::Store, Shape::Components(0b1000)), [1, 1, 0]),
        send(8, typed(Operation::Atomic(Atomic::Add), Shape::Vector(1)), [1, 1, 0]),
        send(8, typed(Operation::Load, Shape::Components(0b1011)), [1, 0, 3]),
    ];
    let thread = bench::run(&code, bench::counting_thread(), &bindings, &mut memory).unwrap();
    assert_eq!(register(&thread, 20), [71, 72, 73, 74, 75, 76, 0, 0]);
    assert_eq!(register(&thread, 21), [7, 7, 7, 7, 7, 7, 0, 0]);
    assert_eq!(register(&thread, 22), [64, 65, 66, 67, 68, 69, 0, 0]);
}

#[test]
fn the_pixel_interpolator_moves_the_weights_by_an_offset() {
    // Four subspans side by side, where the weights are the pixel's x and y.
    let position = |lane: usize| [(lane / 4 * 2 + lane % 2) as f32, (lane / 2 % 2) as f32];
    let mut thread = bench::counting_thread();
    thread.barycentrics = (0..16).map(|lane| Barycentrics { perspective: position(lane), linear: [0.0; 2] }).collect();
    let point = InterpolationPoint::Offset([4, -8]);
    let message = Message::Interpolation(Interpolation { point, is_linear: false, channels: 16, is_upper_half: false });

    let thread =
        bench::run(&[send(16, message, [1, 0, 4])], thread, &Bindings::default(), &mut DeviceMemory::default())
            .unwrap();
    for lane in 0..16 {
        let weights =
            [0, 1].map(|vertex| f32::from_bits(register(&thread, 20 + lane as u8 / 8 * 2 + vertex)[lane % 8]));
        let [x, y] = position(lane);
        assert_eq!(weights, [x + 0.25, y - 0.5]);
    }
}

#[test]
fn a_message_that_does_not_fit_its_descriptor_is_caught() {
    let mut memory = DeviceMemory::default();
    let buffer = Buffer { address: memory.allocate_dwords(&[0; 16]), bytes: 64 };
    let bindings = Bindings { surfaces: vec![Surface::Buffer(buffer)], ..Bindings::default() };
    let access = |exec_size, access, lengths| send(exec_size, Message::Access(access), lengths);
    let cases = [
        (access(16, LOAD, [1, 0, 2]), "the addresses"),
        (access(16, LOAD, [2, 0, 1]), "response's length"),
        (access(32, LOAD, [4, 0, 4]), "fewer channels"),
        (access(8, Access { operation: Operation::Store, ..LOAD }, [1, 2, 0]), "message's length"),
        (access(8, Access { shape: Shape::Block(8), ..LOAD }, [1, 0, 1]), "one channel"),
        (access(8, Access { shape: Shape::Vector(2), ..LOAD }, [1, 0, 2]), "aligned"),
        (send(8, Message::Barrier, [1, 0, 0]), "number of threads"),
    ];
    for (instruction, words) in cases {
        let fault = bench::run(&[instruction], bench::counting_thread(), &bindings, &mut memory).err();
        assert!(matches!(fault, Some(Fault::Illegal(rule)) if rule.contains(words)), "{instruction}: {fault:?}");
    }
}
