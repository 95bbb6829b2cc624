#!/usr/bin/env python3
"""Runs ACO's gfx1100 code for a folder's fragment and compute shaders on the emulator, beside the interpreter."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import drivers
import radv_abi
import spirv
from home import ToolError
from mesa import Worker

VERIFY = ["cargo", "test", "--quiet", "--package", "shaderlens-conformance", "--test", "verify_shaders", "--"]


def prepare(shader: Path, module_path: Path, worker: Worker) -> None:
    """Writes the module that the driver gets, its reply unless that is there already, and what its code expects."""
    reply_path = module_path.with_suffix(".reply")
    if not reply_path.exists():
        module = drivers.read_module(shader)
        reply = worker.compile(module)
        module_path.write_bytes(module.words.tobytes())
        reply_path.write_text(json.dumps(reply))
    module = spirv.Module(module_path.read_bytes())
    reply = json.loads(reply_path.read_text())
    description = radv_abi.describe(reply, module.stage, module.assign_bindings(), worker.samples)
    module_path.with_suffix(".json").write_text(json.dumps(description))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--wave", type=int, choices=[32, 64], default=32)
    parser.add_argument("--samples", type=int, choices=[1, 2, 4, 8], default=1, help="in each pixel")
    parser.add_argument("--except", dest="left_out", help="a regular expression for the names to leave out")
    parser.add_argument("--keep", type=Path, help="a folder for the driver's replies, which a later run takes again")
    args = parser.parse_args()

    shaders = sorted(path for path in args.folder.rglob("*") if path.suffix in (".frag", ".comp"))
    if args.left_out:
        shaders = [shader for shader in shaders if not re.search(args.left_out, shader.name)]
    worker = Worker("gfx1100", args.wave, dump=True, samples=args.samples)
    with tempfile.TemporaryDirectory() as scratch, closing(worker):
        work = (args.keep or Path(scratch)).resolve() / f"wave{args.wave}-samples{args.samples}"
        modules = []
        for shader in shaders:
            module_path = work / f"{shader.relative_to(args.folder)}.spv"
            module_path.parent.mkdir(parents=True, exist_ok=True)
            try:
                prepare(shader, module_path, worker)
                modules.append(module_path.relative_to(work))
            except ToolError as error:
                print(f"{shader.relative_to(args.folder)}: not run: {error}", flush=True)
        if not modules:
            parser.error("the driver gave code for no shader of this folder")
        print(f"RADV gave code for {len(modules)} of {len(shaders)} shaders", flush=True)
        command = [*VERIFY, "--foreign", str(work), *map(str, modules)]
        return subprocess.run(command, cwd=Path(__file__).parent, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
