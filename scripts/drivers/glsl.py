"""Turns GLSL into Vulkan SPIR-V with glslang, rewriting sources that glslang refuses."""

from __future__ import annotations

import re
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from home import ToolError, program

VERSION = re.compile(r"^[ \t]*#[ \t]*version[ \t]+(\d+)[ \t]*(\w*).*$", re.MULTILINE)
REQUIRE = re.compile(r"(#[ \t]*extension[ \t]+\w+[ \t]*:[ \t]*)require")
OLD_LOOKUP = re.compile(r"\btexture(?:[123]D(?:Rect|Array)?|Cube)(Proj)?(Lod|Grad)?(?:EXT|ARB)?\b(?=\s*\()")
# Words that are plain identifiers before the given (desktop, ES) version.
NEWER_WORDS = {
    "texture": (130, 300),
    "sampler": (460, 320),
    "sample": (400, 300),
    "patch": (400, 300),
    "precise": (400, 320),
    "buffer": (430, 310),
    "shared": (140, 300),
}


@dataclass
class Compiled:
    binary: bytes
    cpu_ms: float
    rewritten: bool


def modernise(source: str, stage: str) -> str:
    """Rewrites a shader as desktop GLSL 4.60 or ES 3.20, keeping its line numbers."""
    found = VERSION.search(source)
    version, profile = (int(found[1]), found[2]) if found else (110, "")
    es = profile == "es" or version == 100

    # An extension that became core may be unknown to glslang, which `enable` forgives.
    body = REQUIRE.sub(r"\1enable", VERSION.sub("", source))
    for word, since in NEWER_WORDS.items():
        # Rename only what the shader declares: an extension may have added the keyword.
        if version < since[es] and re.search(rf"\w\s+{word}\s*[;,=)\[]", body):
            body = re.sub(rf"\b{word}\b", f"{word}_", body)
    body = OLD_LOOKUP.sub(r"texture\1\2", body)
    body = re.sub(r"\bvarying\b", "out" if stage == "vert" else "in", body)
    if stage == "vert":
        body = re.sub(r"\battribute\b", "in", body)
    body = body.replace("gl_FragDepthEXT", "gl_FragDepth")

    header = "#version 320 es\n" if es else "#version 460\n"
    if "gl_FragColor" in body and not re.search(r"#[ \t]*define[ \t]+gl_FragColor\b", body):
        header += "out highp vec4 frag_color_;\n"
    if indices := re.findall(r"gl_FragData\s*\[\s*(\d*)", body):
        size = max(int(index or 7) for index in indices) + 1
        header += f"out highp vec4 frag_data_[{size}];\n"
    body = body.replace("gl_FragColor", "frag_color_").replace("gl_FragData", "frag_data_")
    return f"{header}#line 1\n{body}"


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def run_glslang(source: str, stage: str) -> tuple[bytes, float]:
    """Returns the SPIR-V and the CPU time of the glslang process in milliseconds."""
    command: list[str | Path] = [
        program("glslangValidator"),
        "--stdin",
        "-S",
        stage,
        "--target-env",
        "vulkan1.2",
        "--quiet",
    ]
    command += ["-R", "--auto-map-bindings", "--auto-map-locations"]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "shader.spv")
        start = children_cpu_ms()
        result = subprocess.run([*command, "-o", output], input=source, capture_output=True, text=True, check=False)
        elapsed = children_cpu_ms() - start
        if result.returncode or not output.exists():
            log = result.stderr + result.stdout
            errors = [line.strip() for line in log.splitlines() if "ERROR" in line]
            raise ToolError(f"glslang: {errors[0] if errors else f'status {result.returncode}'}")
        return output.read_bytes(), elapsed


def to_spirv(source: str, stage: str) -> Compiled:
    """Compiles the source as it is or, failing that, modernised."""
    try:
        return Compiled(*run_glslang(source, stage), rewritten=False)
    except ToolError:
        return Compiled(*run_glslang(modernise(source, stage), stage), rewritten=True)
