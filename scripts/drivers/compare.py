#!/usr/bin/env python3
"""Compares the compiler with the target's Mesa driver on a folder of shaders, each compiled alone.

quality   operations and occupancy, at the wave size that the driver took
speed     our CPU time from source to machine code, beside the driver's from SPIR-V
"""

import argparse
import json
import os
import re
import statistics
import subprocess
from pathlib import Path
from typing import NamedTuple

import drivers
from mesa import Record
from sizes import AMD, VENDORS, Size

COMPILER = os.environ.get("SHADERLENS", "target/release/shaderlens")
RUNS = 3
WORST = 15


class Theirs(NamedTuple):
    wave: int
    size: Size
    milliseconds: float


def flags(target: str, wave: int) -> list[str]:
    return ["--target", target, *(["--wave", str(wave)] if wave else [])]


def our_stats(shaders: list[Path], *options: str) -> dict[Path, Record]:
    """The lines of the shaders that compile."""
    command: list[str | Path] = [COMPILER, "stats", "--json", *options, *shaders]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    records = map(json.loads, printed.splitlines())
    return {Path(record["file"]): record for record in records if "error" not in record}


def our_listing(shader: Path, target: str, wave: int) -> str:
    command: list[str | Path] = [COMPILER, "compile", shader, *flags(target, wave), "--emit", "asm"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def driver_figures(shaders: list[Path], target: str, wave: int) -> dict[Path, Theirs]:
    figures = {}
    for record in drivers.compile_all(shaders, target, wave):
        if "error" not in record:
            # ANV gives a fragment shader in several widths; SIMD16 is the one that it nearly always has.
            executable = min(record["executables"], key=lambda one: one["wave"] != (wave or 16))
            size = VENDORS[target].theirs(target, executable)
            figures[Path(record["shader"])] = Theirs(executable["wave"], size, record["pipeline_ms"])
    return figures


def compare_quality(theirs: dict[Path, Theirs], target: str) -> None:
    vendor = VENDORS[target]
    ours: dict[Path, Size] = {}
    for wave in {figures.wave for figures in theirs.values()}:
        shaders = [shader for shader in theirs if theirs[shader].wave == wave]
        for shader, stats in our_stats(shaders, *flags(target, wave)).items():
            ours[shader] = vendor.ours(our_listing(shader, target, wave), stats)
    roomy = sum(size.room >= theirs[shader].size.room for shader, size in ours.items())

    # Under half of the driver's size means a loop left rolled, which earns no credit.
    comparable = [shader for shader, size in ours.items() if size.slots >= theirs[shader].size.slots / 2]
    operations = {shader: ours[shader].operations / theirs[shader].size.operations for shader in comparable}
    slots = [ours[shader].slots / theirs[shader].size.slots for shader in comparable]
    for shader in sorted(operations, key=operations.__getitem__)[-WORST:]:
        print(f"{operations[shader]:6.2f}x  {shader}")
    print(f"{len(ours)} of {vendor.driver}'s {len(theirs)} compiled, and {len(comparable)} are comparable")
    print(f"operations   {statistics.geometric_mean(operations.values()):.3f}x by geometric mean")
    print(f"issue slots  {statistics.geometric_mean(slots):.3f}x by geometric mean")
    print(f"occupancy or spills no worse on {roomy / len(ours):.1%}")


def compare_speed(theirs: dict[Path, Theirs], target: str, wave: int) -> None:
    """Ours is the best of some whole runs, front end included. The driver's is warm, and leaves out glslang."""
    runs = [our_stats(list(theirs), "--time", *flags(target, wave)) for _ in range(RUNS)]
    ours = {shader: min(run[shader]["milliseconds"] for run in runs) for shader in runs[0]}
    median = statistics.median(theirs[shader].milliseconds / time for shader, time in ours.items())
    total = sum(theirs[shader].milliseconds for shader in ours) / sum(ours.values())
    print(f"{len(ours)} of {VENDORS[target].driver}'s {len(theirs)} compiled")
    print(f"{median:.2f}x its speed on the median shader, and {total:.2f}x in total")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=["quality", "speed"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--target", choices=VENDORS, required=True)
    parser.add_argument("--wave", type=int, default=0, help="default: 32 on AMD, else the driver's choice")
    parser.add_argument("--stages", nargs="+", default=["frag", "comp"])
    parser.add_argument("--except", dest="left_out", help="a regular expression for the names to leave out")
    args = parser.parse_args()

    shaders = sorted(path for path in args.folder.rglob("*") if path.suffix[1:] in args.stages)
    if args.left_out:
        shaders = [shader for shader in shaders if not re.search(args.left_out, shader.name)]
    wave = args.wave or (32 if VENDORS[args.target] is AMD else 0)
    theirs = driver_figures(shaders, args.target, wave)
    if not theirs:
        parser.error("the driver compiled no shader of this folder")
    if args.check == "quality":
        compare_quality(theirs, args.target)
    else:
        compare_speed(theirs, args.target, wave)


if __name__ == "__main__":
    main()
