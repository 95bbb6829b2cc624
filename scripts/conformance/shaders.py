"""Judges the compiler on a folder of shaders, each compiled alone.

spirv     spirv-val accepts `--emit spirv`
assemble  the vendor's assembler, llvm-mc or iga64, turns the listing for --target into exactly the bytes of `--emit bin`;
          or its disassembler, nvdisasm, turns those bytes into the listing
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from common import COMPILER, STAGES, Failed, first_line, judge_all, run, succeed, validate_spirv


def assemble_with_llvm(listing: Path, target: str, code: Path) -> None:
    linked = code.with_suffix(".o")
    succeed("llvm-mc-22", "-triple=amdgcn--amdpal", f"-mcpu={target}", "-filetype=obj", listing, "-o", linked)
    succeed("llvm-objcopy-22", "-O", "binary", "--only-section=.text", linked, code)


def assemble_with_iga(listing: Path, code: Path) -> None:
    """It takes some illegal regions and types with only a warning."""
    result = run("iga64", "-a", "-p=xehpg", "-Wregions", "-Wtypes", listing, "-o", code)
    if result.returncode or result.stdout or result.stderr:
        raise Failed(f"iga64: {first_line(result)}")


def sass_instructions(listing: str) -> list[str]:
    """Without comments and spaces, and with addresses for labels."""
    lines = (re.sub(r"//.*|/\*.*?\*/|[\s;]", "", line) for line in listing.splitlines())
    addresses: dict[str, str] = {}
    instructions: list[str] = []
    for line in lines:
        if line.endswith(":"):
            addresses[line[:-1]] = hex(16 * len(instructions))
        elif line and not line.startswith("."):
            instructions.append(line)
    return [re.sub(r"`\((.*?)\)", lambda label: addresses[label[1]], text) for text in instructions]


def compare_with_nvdisasm(listing: Path, target: str, code: Path) -> None:
    theirs = sass_instructions(succeed("nvdisasm", "--no-dataflow", "--binary", target.upper(), code))
    if sass_instructions(listing.read_text()) != theirs:
        raise Failed("the listing differs from nvdisasm's")


def judge_assemble(shader: Path, target: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        for kind in ("asm", "bin"):
            succeed(COMPILER, "compile", shader, "--target", target, "--emit", kind, "-o", name)
        listing, ours, theirs = (Path(name, shader.suffix[1:] + end) for end in (".s", ".bin", ".text"))
        if target.startswith("sm"):
            compare_with_nvdisasm(listing, target, ours)
            return
        if target == "dg2":
            assemble_with_iga(listing, theirs)
        else:
            assemble_with_llvm(listing, target, theirs)
        if ours.read_bytes() != theirs.read_bytes():
            raise Failed("the encoding differs from the assembler's")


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
