"""How our code and a driver's are counted alike, for each vendor."""

import re
from collections.abc import Callable
from typing import NamedTuple

import amd
from mesa import Record


class Size(NamedTuple):
    """Without waits, hints, NOPs and padding. A dual-issue pair is two operations in one slot."""

    operations: int
    slots: int
    # Higher is better: the waves or warps that the registers allow, or, on Intel, 1 for no spills.
    room: int


class Vendor(NamedTuple):
    driver: str
    # Takes our listing and our line of `stats --json`.
    ours: Callable[[str, Record], Size]
    # Takes the target and the driver's executable.
    theirs: Callable[[str, Record], Size]


def count(listing: str, idle: str) -> int:
    """The instructions of a listing whose comments follow //, less those that match `idle`."""
    lines = (re.sub(r"/\*.*?\*/", "", line).partition("//")[0].strip() for line in listing.splitlines())
    instructions = (line for line in lines if line and not line.endswith(":") and not line.startswith("."))
    return sum(not re.search(idle, line) for line in instructions)


def size_amd(target: str, wave: int, listing: str) -> Size:
    summary = amd.summarise(listing)
    # The registers of a SIMD in wave32, and the step in which they are handed out. Wave64 has half of each.
    total, step = (1024, 16) if target == "gfx1030" else (1536, 24)
    steps = max(summary.max_vgpr, 0) // (step * 32 // wave) + 1
    waves = min(16, total // step // steps)
    return Size(summary.work + summary.dual_issue, summary.work, waves)


def size_intel(listing: str, spills: int) -> Size:
    work = count(listing, r"\b(sync\.(nop|allrd|allwr)|nop|illegal)\b")
    return Size(work, work, int(spills == 0))


def size_nvidia(work: int, registers: int) -> Size:
    """An SM has four partitions of 16,384 registers, handed to a thread in steps of 8, and holds 48 warps."""
    steps = max(1, -(-registers // 8))
    return Size(work, work, min(48, 4 * (16384 // (32 * 8 * steps))))


def size_nvk(_: str, executable: Record) -> Size:
    nops = len(re.findall(r"\bnop\b", executable["texts"]["NAK assembly"]))
    statistics = executable["statistics"]
    return size_nvidia(statistics["Instruction count"] - nops, statistics["Number of GPRs"])


AMD = Vendor(
    "RADV",
    lambda listing, stats: size_amd(stats["target"], stats["wave"], listing),
    lambda target, executable: size_amd(target, executable["wave"], executable["texts"]["Assembly"]),
)
INTEL = Vendor(
    "ANV",
    lambda listing, stats: size_intel(listing, stats["spills"]),
    lambda _, executable: size_intel(executable["texts"]["GEN Assembly"], executable["statistics"]["Spills"]),
)
NVIDIA = Vendor("NVK", lambda listing, stats: size_nvidia(count(listing, r"\bNOP\b"), stats["registers"]), size_nvk)
VENDORS = {"gfx1030": AMD, "gfx1100": AMD, "gfx1201": AMD, "dg2": INTEL, "sm86": NVIDIA, "sm89": NVIDIA}
