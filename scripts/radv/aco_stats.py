#!/usr/bin/env python3
"""Reports what Mesa's ACO makes of GLSL fragment and compute shaders. Needs no GPU."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import glsl
import isa
import radv
import spirv

STAGE_BITS = {"frag": 0x10, "comp": 0x20}
GPUS = {"gfx1010": "navi10", "gfx1030": "navi21", "gfx1100": "navi31", "gfx1201": "gfx1201"}
STATISTICS = {
    "instructions": "Instructions",
    "code_size": "Code size",
    "vgprs": "VGPRs",
    "sgprs": "SGPRs",
    "vgpr_demand": "Pre-Sched VGPRs",
    "spilled_vgprs": "Spilled VGPRs",
    "spilled_sgprs": "Spilled SGPRs",
    "scratch_size": "Scratch size",
    "lds_size": "LDS size",
    "waves": "Subgroups per SIMD",
    "latency": "Latency",
    "inverse_throughput": "Inverse Throughput",
}


def encode_request(module: spirv.Module, stage: str, wave_size: int) -> str:
    bindings = module.assign_bindings()
    numbers = [STAGE_BITS[stage], wave_size, module.colour_targets(), len(bindings)]
    numbers += [number for binding in bindings for number in binding]
    numbers += [len(module.words), *module.words]
    return " ".join(f"{number:d}" for number in numbers)


def measure(path: Path, glslang: list[str], worker: radv.Worker, args: argparse.Namespace) -> dict[str, Any]:
    stage = args.stage or path.suffix.removeprefix(".")
    if stage not in STAGE_BITS:
        raise radv.ToolError("the name ends in neither .frag nor .comp; pass --stage")
    source = path.read_text(encoding="utf-8-sig", errors="replace")
    compiled = glsl.to_spirv(glslang, source, stage)
    request = encode_request(spirv.Module(compiled.binary), stage, args.wave)
    reply = min((worker.compile(request) for _ in range(max(args.runs, 1))), key=lambda reply: reply["pipeline_ms"])

    texts = reply["texts"]
    record = {key: reply[key] for key in ("driver", "device", "wave_size")}
    record |= {"stage": stage, "rewritten": compiled.rewritten}
    record |= {key: reply["statistics"][name] for key, name in STATISTICS.items()}
    record |= asdict(isa.summarise(texts["Assembly"]))
    record |= {"glslang_ms": round(compiled.cpu_ms, 1), "pipeline_ms": reply["pipeline_ms"]}
    if args.dump:
        record |= {"assembly": texts["Assembly"], "nir": texts["NIR Shader(s)"]}
    return record


def run(args: argparse.Namespace) -> int:
    glslang = radv.glslang_command(args.home)
    failed = False
    with closing(radv.Worker(args.home, GPUS[args.gpu], args.wave)) as worker:
        for path in args.shaders:
            try:
                record = measure(path, glslang, worker, args)
            except (radv.ToolError, OSError) as error:
                record, failed = {"error": str(error)}, True
            print(json.dumps({"shader": str(path), **record}), flush=True)
    return int(failed)


def setup(args: argparse.Namespace) -> int:
    radv.install(args.home, args.suite)
    with closing(radv.Worker(args.home, GPUS["gfx1100"], 32)) as worker:
        worker.start()
        print(f"{worker.identity['driver']} is installed in {args.home}")
    return 0


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(
        "--home",
        type=lambda text: Path(text).resolve(),
        default=os.environ.get("ACO_STATS_HOME") or cache / "aco-stats",
        help="where RADV is kept (default: $ACO_STATS_HOME, else the user's cache folder)",
    )
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="{setup,run}")

    command = commands.add_parser("setup", parents=[common], help="install RADV and glslang")
    command.add_argument("--suite", default="sid", help="Debian suite (default: %(default)s)")
    command.set_defaults(action=setup)

    command = commands.add_parser("run", parents=[common], help="print a JSON line per shader")
    command.add_argument("shaders", nargs="+", type=Path)
    command.add_argument("--gpu", choices=GPUS, default="gfx1100")
    command.add_argument("--wave", type=int, choices=(32, 64), default=32)
    command.add_argument("--stage", choices=STAGE_BITS, help="default: the file's extension")
    command.add_argument("--runs", type=int, default=1, help="compile this often, and keep the fastest")
    command.add_argument("--dump", action="store_true", help="add the assembly and the final NIR")
    command.set_defaults(action=run)
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    try:
        return int(args.action(args))
    except (radv.ToolError, subprocess.CalledProcessError, OSError) as error:
        print(f"aco-stats: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
