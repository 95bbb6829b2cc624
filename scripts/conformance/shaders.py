"""Judges the compiler on a folder of shaders, each compiled alone.

spirv     spirv-val accepts `--emit spirv`
assemble  llvm-mc turns the listing for --target into exactly the bytes of `--emit bin`
"""

import argparse
import sys
import tempfile
from pathlib import Path

from common import COMPILER, STAGES, Failed, judge_all, succeed, validate_spirv


def judge_assemble(shader: Path, target: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        for kind in ("asm", "bin"):
            succeed(COMPILER, "compile", shader, "--target", target, "--emit", kind, "-o", name)
        listing, ours, linked, theirs = (Path(name, shader.suffix[1:] + end) for end in (".s", ".bin", ".o", ".text"))
        succeed("llvm-mc-22", "-triple=amdgcn--amdpal", f"-mcpu={target}", "-filetype=obj", listing, "-o", linked)
        succeed("llvm-objcopy-22", "-O", "binary", "--only-section=.text", linked, theirs)
        if ours.read_bytes() != theirs.read_bytes():
            raise Failed("the encoding differs from llvm-mc's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=["spirv", "assemble"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--min", type=float, default=100.0, help="the percentage that must pass")
    parser.add_argument("--target", help="the chip to assemble for")
    args = parser.parse_args()
    if args.check == "assemble" and not args.target:
        parser.error("assemble needs --target")
    shaders = sorted(path for path in args.folder.rglob("*") if path.suffix[1:] in STAGES)
    if args.check == "assemble":
        tally = judge_all(shaders, lambda shader: judge_assemble(shader, args.target))
    else:
        tally = judge_all(shaders, validate_spirv)
    for shader, reason in tally.failures.items():
        print(f"FAIL {shader}: {reason}")
    print(f"{tally}; the bar is {args.min}%")
    sys.exit(0 if shaders and 100 * tally.passed >= args.min * len(shaders) else 1)


if __name__ == "__main__":
    main()
