"""Works out what RADV's code for gfx1100 expects of its launcher, in the terms of the project's `amd::abi`."""

from __future__ import annotations

import re
import struct
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from home import ToolError
from mesa import Record
from spirv import Binding, DescriptorType

# The high half of every 32-bit pointer.
ADDRESS_HIGH = 0xFFFF8000
# Where a combined sampler has its state.
SAMPLER_OFFSET = 48
# The table of rings ends with the positions of 1, 2, 4 and 8 samples, as pairs of floats.
SAMPLE_POSITIONS = 176

DESCRIPTOR_BYTES = {
    DescriptorType.COMBINED_IMAGE_SAMPLER: 64,
    DescriptorType.SAMPLED_IMAGE: 32,
    DescriptorType.STORAGE_IMAGE: 32,
    DescriptorType.INPUT_ATTACHMENT: 32,
}
SMALL_DESCRIPTOR_BYTES = 16
IMAGE_ALIGNMENT = 32

# The VGPRs that each bit of SPI_PS_INPUT_ADDR stands for, and how many they are.
PIXEL_INPUTS: list[tuple[str | None, int]] = [
    ("perspective barycentrics at the sample", 2),
    ("perspective barycentrics at the centre", 2),
    ("perspective barycentrics at the centroid", 2),
    ("pull model", 3),
    ("linear barycentrics at the sample", 2),
    ("linear barycentrics at the centre", 2),
    ("linear barycentrics at the centroid", 2),
    # The line stipple, which is enabled only because a shader must have one of these first eight.
    (None, 1),
    *((f"fragment position {axis}", 1) for axis in "xyzw"),
    ("front face", 1),
    ("sample and layer", 1),
    ("coverage", 1),
    ("pixel's column and row", 1),
]

# The SGPRs that our ABI has no argument for.
HIGH_HALF = "high half of the rings' address"
PIXEL_STATE = "pixel state"

INPUT = re.compile(
    r"@load_(?:interpolated_input|input|per_primitive_input) .*\(base=(\d+),.* location=VARYING_SLOT_(\w+)"
)


class Span(NamedTuple):
    first: int
    length: int


class Binary:
    """A shader as the pipeline cache holds it. No API gives these facts, so the offsets are those of Mesa 26.2."""

    HEADER_BYTES = 764
    SGPRS = 0
    VGPRS = 4
    PIXEL_INPUTS = 28
    SCRATCH_BYTES = 36
    RSRC2 = 48
    INLINE_PUSH_CONSTANTS = 68
    SETS = 108
    USER_DATA = 172
    CODE_BYTES = 628

    SET_COUNT = 32
    USER_DATA_COUNT = 30

    # Indices into the user data.
    RINGS = 2
    PUSH_CONSTANTS = 3
    INLINED = 4
    GRID_SIZE = 22
    PIXEL_STATE = 26

    def __init__(self, cache: bytes, executable: Record) -> None:
        first_lines = re.findall(r"; ((?:[0-9a-f]{8} ?)+)$", executable["texts"]["Assembly"], re.MULTILINE)[:2]
        first_words = [int(word, 16) for line in first_lines for word in line.split()]
        start = cache.find(struct.pack(f"<{len(first_words)}I", *first_words), self.HEADER_BYTES)
        self._bytes = cache[start - self.HEADER_BYTES :]
        statistics = executable["statistics"]
        if start < 0 or (self.word(self.SGPRS), self.word(self.VGPRS)) != (statistics["SGPRs"], statistics["VGPRs"]):
            raise ToolError("this version of RADV lays out its pipeline cache in another way")

    def word(self, offset: int) -> int:
        return int.from_bytes(self._bytes[offset : offset + 4], "little")

    def code(self) -> list[int]:
        """With the constant data that follows it."""
        return [self.word(self.HEADER_BYTES + offset) for offset in range(0, self.word(self.CODE_BYTES), 4)]

    def spans(self, offset: int, count: int) -> dict[int, Span]:
        """The SGPRs of each entry of a table that has any."""
        entries = (Span(*struct.unpack_from("bB", self._bytes, offset + 2 * index)) for index in range(count))
        return {index: span for index, span in enumerate(entries) if span.first >= 0 and span.length}


def user_sgprs(binary: Binary) -> Iterator[tuple[str, int]]:
    for number, span in binary.spans(Binary.SETS, Binary.SET_COUNT).items():
        yield f"descriptor set {number}", span.first
    for index, span in binary.spans(Binary.USER_DATA, Binary.USER_DATA_COUNT).items():
        if index == Binary.RINGS:
            names = ["ring descriptors", HIGH_HALF]
        elif index == Binary.PIXEL_STATE:
            names = [PIXEL_STATE]
        elif index == Binary.PUSH_CONSTANTS:
            names = ["push constants"]
        elif index == Binary.INLINED:
            mask = binary.word(Binary.INLINE_PUSH_CONSTANTS) | binary.word(Binary.INLINE_PUSH_CONSTANTS + 4) << 32
            names = [f"push constant at byte {4 * word}" for word in range(64) if mask >> word & 1]
        elif index == Binary.GRID_SIZE:
            names = [f"workgroup count {axis}" for axis in "xyz"]
        else:
            raise ToolError(f"it needs RADV's user data {index}")
        if len(names) != span.length:
            raise ToolError(f"RADV's user data {index} takes {span.length} SGPRs")
        yield from ((name, span.first + place) for place, name in enumerate(names))


def system_sgprs(binary: Binary, stage: str) -> Iterator[tuple[str, int]]:
    """The hardware puts those that PGM_RSRC2 enables after the user's."""
    rsrc2 = binary.word(Binary.RSRC2)
    user_count = rsrc2 >> 1 & 31
    if stage == "frag":
        yield "primitive mask", user_count | (rsrc2 >> 27 & 1) << 5
        return
    names = [*(f"workgroup id {axis}" for axis in "xyz"), "wave's place in its workgroup"]
    enabled = [name for bit, name in enumerate(names, 7) if rsrc2 >> bit & 1]
    yield from ((name, register) for register, name in enumerate(enabled, user_count))


def vgprs(binary: Binary, stage: str) -> Iterator[tuple[str, int]]:
    if stage == "comp":
        yield "local invocation ids", 0
        return
    register = 0
    for bit, (name, count) in enumerate(PIXEL_INPUTS):
        if binary.word(Binary.PIXEL_INPUTS) >> bit & 1:
            if name:
                yield name, register
            register += count


def descriptor_offsets(bindings: list[Binding]) -> Iterator[Record]:
    """A set keeps its images together, and its small descriptors. The kind of its last binding comes last."""
    used: Counter[int] = Counter()
    ends_with_image = {binding.set: binding.type in DESCRIPTOR_BYTES for binding in bindings}
    for binding in sorted(bindings, key=lambda one: (one.type in DESCRIPTOR_BYTES) == ends_with_image[one.set]):
        size = DESCRIPTOR_BYTES.get(binding.type, SMALL_DESCRIPTOR_BYTES)
        offset = used[binding.set] + -used[binding.set] % min(size, IMAGE_ALIGNMENT)
        yield {"set": binding.set, "binding": binding.binding, "offset": offset}
        used[binding.set] = offset + binding.size * size


def parameters(nir: str) -> list[str | None]:
    """The varying slot of each attribute, as the driver's last NIR names it."""
    if "@load_input_vertex" in nir:
        raise ToolError("it reads an input of each vertex")
    slots = {int(attribute): slot for attribute, slot in INPUT.findall(nir)}
    return [slots.get(attribute) for attribute in range(max(slots, default=-1) + 1)]


def pixel_state(nir: str, samples: int) -> int:
    """What the driver tells a fragment shader at each draw."""
    own_samples = 1 if "uses_sample_shading: true" in nir else 0xFFFF
    takes_float_position = 1 << 24
    takes_coverage = 1 << 26
    return samples | own_samples << 6 | takes_float_position | takes_coverage


def describe(record: Record, stage: str, bindings: list[Binding], samples: int) -> Record:
    """Gives what `verify_shaders --foreign` reads."""
    executable = record["executables"][0]
    binary = Binary(bytes.fromhex(record["cache"]), executable)
    nir = executable["texts"]["NIR Shader(s)"]
    sgprs = dict([*user_sgprs(binary), *system_sgprs(binary, stage)])
    constants = {HIGH_HALF: ADDRESS_HIGH, PIXEL_STATE: pixel_state(nir, samples)}
    return {
        "code": binary.code(),
        "lanes": executable["wave"],
        "samples": samples,
        "sgprs": {name: register for name, register in sgprs.items() if name not in constants},
        "constant_sgprs": [(sgprs[name], value) for name, value in constants.items() if name in sgprs],
        "vgprs": dict(vgprs(binary, stage)),
        "descriptors": list(descriptor_offsets(bindings)),
        "parameters": parameters(nir),
        "lds_bytes": executable["statistics"]["LDS size"],
        "scratch_bytes": binary.word(Binary.SCRATCH_BYTES) // executable["wave"],
        "address_high": ADDRESS_HIGH,
        "sampler_offset": SAMPLER_OFFSET,
        "sample_positions": SAMPLE_POSITIONS + 8 * (samples - 1),
    }
