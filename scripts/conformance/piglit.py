"""Judges the compiler by piglit, Mesa's test suite (Debian's package `piglit`).

compile    every [config] compiler test and every `link error` test gets the expected verdict
roundtrip  each .shader_test is compiled, written back as GLSL and run by piglit's own
           shader_runner on Mesa's llvmpipe
spirv      spirv-val accepts the modules written for the same tests
play       the same tests pass on the project's own engines, played by crates/conformance

Except in `play`, a piglit test that Mesa itself fails is skipped. A run succeeds if
exactly those of its tests fail that expected-failures/SUITE.txt lists.
"""

import argparse
import os
import platform
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from itertools import compress
from pathlib import Path

from common import COMPILER, STAGES, Failed, Skipped, expect_rejection, judge_all, run, succeed, validate_spirv

PIGLIT = Path(os.environ.get("PIGLIT_DIR", f"/usr/lib/{platform.machine()}-linux-gnu/piglit"))
EXTENSIONS = set(re.findall(r"^GL_\w+", Path(__file__).with_name("piglit-extensions.txt").read_text(), re.MULTILINE))
SECTION_OF = {
    "vert": "vertex shader",
    "tesc": "tessellation control shader",
    "tese": "tessellation evaluation shader",
    "geom": "geometry shader",
    "frag": "fragment shader",
    "comp": "compute shader",
}
STAGE_OF = {section: stage for stage, section in SECTION_OF.items()}
PLAIN_SECTIONS = {"require", "test", "vertex data", "vertex shader passthrough", *STAGE_OF}
SECTION_HEADER = re.compile(r"^\[([a-z ]+)\][^\n]*\n?", re.MULTILINE)
# llvmpipe lacks this extension, so the emitted GLSL must pass its tests without it.
UNKNOWN_TO_MESA = "GL_INTEL_shader_integer_functions2"
ES_VERSIONS = {"1.00", "3.00", "3.10", "3.20"}
# Legal where piglit asks for a core context, but in GLSL 4.50 only under `compatibility`.
NEEDS_COMPATIBILITY = re.compile(r"gl_Frag(Color|Data)|#version 1[123]0")
INACTIVE = re.compile(r'(cannot get \w+ of uniform|vbo column name\. Got:) "?([\w.\[\]]+)')
# Mesa's cache of compiled shaders would make a verdict depend on the tests run before.
MESA_ENVIRONMENT = {
    "PIGLIT_PLATFORM": "surfaceless_egl",
    "LP_NUM_THREADS": "0",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "MESA_DEBUG": "silent",
}
PASSTHROUGH = """#if __VERSION__ >= 130
in vec4 piglit_vertex;
#else
attribute vec4 piglit_vertex;
#endif
void main() { gl_Position = piglit_vertex; }
"""


def read(test: Path) -> str:
    return test.read_bytes().decode("latin-1")


def sections(text: str) -> list[tuple[str, str]]:
    parts = SECTION_HEADER.split(text)
    return list(zip(parts[1::2], parts[2::2]))


def config(text: str) -> dict[str, str]:
    block = re.search(r"\[config\](.*?)\[end config\]", text, re.DOTALL)
    return dict(re.findall(r"(\w+):[ \t]*([^\r\n]*)", block[1])) if block else {}


def checks_link(settings: dict[str, str]) -> bool:
    return settings.get("check_link", "").strip() == "true"


def extensions_in_scope(needs: str) -> bool:
    named = re.findall(r"(!?)\b(?:GL_)?([A-Z]+_\w*[a-z]\w*)", needs)
    return all((f"GL_{name}" in EXTENSIONS) != bool(forbidden) for forbidden, name in named)


def suite_of(test: Path) -> str | None:
    """Names the suite that judges this test, or None where it is out of scope."""
    text = read(test)
    if test.suffix != ".shader_test":
        if test.suffix not in (".vert", ".frag") and not re.search(r"#\s*version", text):
            return None  # Mesa allows it, but GLSL 1.10 has no such stage.
        settings = config(text)
        return "compile" if settings and extensions_in_scope(settings.get("require_extensions", "")) else None
    found = dict(sections(text))
    needs = found.get("require", "")
    if not (found.keys() <= PLAIN_SECTIONS and found.keys() & STAGE_OF and extensions_in_scope(needs)):
        return None
    if re.search(r"SPIRV|SSO|SEPARABLE|_program", needs) or "GLSL" not in needs:
        return None
    if "GL COMPAT >= 3.1" in needs:
        return None  # In GLSL 1.40 the context chooses the profile, not the source.
    if "depth_mode alpha" in text and re.search(r"\bshadow[12]D", text):
        return None  # Mesa honours this mode only in shaders older than GLSL 1.30.
    if re.search(r"^\s*link error", found.get("test", ""), re.MULTILINE):
        return "compile"
    return None if "GLSL ES" in needs else "roundtrip"


def write_units(text: str, folder: Path) -> list[Path]:
    """Writes a .shader_test's shaders as files, with the #version that shader_runner would add."""
    required = re.search(r"GLSL (ES )?>= *(\d)\.(\d+)", text)
    assert required, "in-scope tests state a GLSL version"
    number = required[2] + required[3].ljust(2, "0")
    version = f"#version {number}{' es' if required[1] and number != '100' else ''}\n"
    units = []
    for index, (name, source) in enumerate(sections(text)):
        if name == "vertex shader passthrough":
            name, source = "vertex shader", PASSTHROUGH
        if name in STAGE_OF:
            units.append(folder / f"unit{index}.{STAGE_OF[name]}")
            units[-1].write_bytes((source if "#version " in source else version + source).encode("latin-1"))
    return units


def ask_mesa(runner: str, *arguments: str | Path, compatibility: bool = False) -> tuple[str, str]:
    """Runs one of piglit's programs on llvmpipe; returns its verdict and first messages."""
    environment = os.environ | MESA_ENVIRONMENT | {"allow_glsl_compat_shaders": str(compatibility).lower()}
    result = run(PIGLIT / "bin" / runner, *arguments, env=environment)
    verdict = re.search(r'PIGLIT: \{"result": "(\w+)"', result.stdout)
    return verdict[1] if verdict else "crash", " ".join((result.stderr + result.stdout).split())[:240]


def mesa_disagrees(test: Path) -> bool:
    """Whether Mesa itself misses the verdict that this compiler test expects."""
    if test.suffix == ".shader_test":
        runner = "shader_runner_gles3" if "GLSL ES" in read(test) else "shader_runner"
        return ask_mesa(runner, test, "-auto", "-fbo")[0] == "fail"
    settings = config(read(test))
    version = settings["glsl_version"].strip()
    runner = "glslparsertest_gles2" if version in ES_VERSIONS or version.endswith("es") else "glslparsertest"
    link = ["--check-link"] if checks_link(settings) else []
    needs = settings.get("require_extensions", "").split()
    return ask_mesa(runner, test, settings["expect_result"].strip(), version, *link, *needs)[0] == "fail"


def judge_compile(test: Path) -> None:
    try:
        check_verdict(test)
    except Failed:
        if test.is_relative_to(PIGLIT) and mesa_disagrees(test):
            raise Skipped from None
        raise


def check_verdict(test: Path) -> None:
    text = read(test)
    if test.suffix == ".shader_test":
        with tempfile.TemporaryDirectory() as folder:
            expect_rejection("check", "--link", *write_units(text, Path(folder)))
        return
    settings = config(text)
    link = ["--link"] if checks_link(settings) else []
    if settings["expect_result"].strip() == "pass":
        succeed(COMPILER, "check", *link, test)
    else:
        expect_rejection("check", *link, test)


def without_attribute(table: str, name: str) -> str:
    """Removes one attribute's columns from a [vertex data] table."""
    header, *rows = filter(None, (line.partition("#")[0].split() for line in table.splitlines()))
    stays = [not re.match(rf"{re.escape(name)}[/\[]", column) for column in header]
    widths = [int(last) if (last := column.split("/")[2][-1]).isdigit() else 1 for column in header]
    cells = [stay for stay, width in zip(stays, widths) for _ in range(width)]
    return "\n".join(map(" ".join, [compress(header, stays), *(compress(row, cells) for row in rows)]))


def run_emitted(text: str, shaders: list[tuple[str, str]], rewritten: Path) -> None:
    """Runs a test on other shaders. As OpenGL does, it ignores values for what is declared but unused."""
    script = dict(sections(text.replace(f"\n{UNKNOWN_TO_MESA}\n", "\n")))
    declared = set(re.findall(r"\w+", " ".join(source for _, source in shaders)))
    compatibility = bool(NEEDS_COMPATIBILITY.search(text))
    unused: list[str] = []
    while True:
        inputs = [(title, script[title]) for title in ("vertex data", "test") if title in script]
        parts = [("require", script["require"]), *shaders, *inputs]
        rewritten.write_bytes("".join(f"[{title}]\n{body}\n" for title, body in parts).encode("latin-1"))
        verdict, message = ask_mesa("shader_runner", rewritten, "-auto", "-fbo", compatibility=compatibility)
        if verdict == "pass":
            return
        inactive = INACTIVE.search(message)
        if not inactive or inactive[2] in unused or not declared.issuperset(re.findall(r"[^\W\d]\w*", inactive[2])):
            note = f" (it never reads {', '.join(unused)})" if unused else ""
            raise Failed(f"the emitted GLSL fails on Mesa: {message}{note}")
        kind, name = inactive.groups()
        unused.append(name)
        if kind.endswith("uniform"):
            script["test"] = re.sub(rf"(?m)^\s*uniform\s+\w+\s+{re.escape(name)}(\[\d+\])?\s.*", "", script["test"])
        else:
            script["vertex data"] = without_attribute(script["vertex data"], name)


def judge_roundtrip(test: Path, flags: list[str]) -> None:
    text = read(test)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        try:
            succeed(COMPILER, "compile", *write_units(text, folder), *flags, "--emit", "glsl", "-o", folder / "out")
            emitted = [(SECTION_OF[s], read(f)) for s in STAGES if (f := folder / f"out/{s}.glsl").exists()]
            run_emitted(text, emitted, folder / test.name)
        except Failed:
            if UNKNOWN_TO_MESA not in text and ask_mesa("shader_runner", test, "-auto", "-fbo")[0] != "pass":
                raise Skipped from None
            raise


def judge_spirv(test: Path, flags: list[str]) -> None:
    text = read(test)
    with tempfile.TemporaryDirectory() as name:
        try:
            validate_spirv(*write_units(text, Path(name)), *flags)
        except Failed:
            if UNKNOWN_TO_MESA not in text and ask_mesa("shader_runner", test, "-auto", "-fbo")[0] != "pass":
                raise Skipped from None
            raise


def play(tests: list[Path], flags: list[str]) -> dict[Path, str]:
    """Prints the player's totals, and gives its failures."""
    player = os.environ.get("SHADERLENS_PLAY_SCRIPTS") or sys.exit("run this through `npm run conformance`")
    with tempfile.NamedTemporaryFile("w") as listed:
        print(*tests, sep="\n", file=listed, flush=True)
        result = subprocess.run([player, "--list", listed.name, *flags], check=False, stdout=subprocess.PIPE, text=True)
    if result.returncode not in (0, 1):
        sys.exit(f"the player exited with {result.returncode}")
    print(result.stdout.splitlines()[-1])
    return {Path(test): reason for test, reason in re.findall(r"^FAIL (.+?): (.*)", result.stdout, re.MULTILINE)}


def expected_failures(suite: str, flags: list[str]) -> set[Path]:
    """Each line of a list is a path in piglit, or a comment that gives the reason for those below it.

    The word `interpreter` or `emulator` after a path limits it to that kind of engine, and a target's name to its own.
    """
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--engine", default="ir")
    known, _ = parser.parse_known_args(flags)
    engine_kind = "interpreter" if known.engine == "ir" else "emulator"
    expected = set()
    for line in (Path(__file__).with_name("expected-failures") / f"{suite}.txt").read_text().splitlines():
        path, _, only_on = line.partition(" ")
        if path and not path.startswith("#") and only_on in ("", engine_kind, known.engine):
            expected.add(PIGLIT / path)
    return expected


def is_as_expected(suite: str, flags: list[str], tests: list[Path], failures: dict[Path, str]) -> bool:
    """Prints each test whose verdict is not the expected one."""
    expected = expected_failures(suite, flags).intersection(tests)
    for test in sorted(failures.keys() - expected):
        print(f"FAIL {test}: {failures[test]}")
    for test in sorted(expected - failures.keys()):
        print(f"NO LONGER FAILS {test}: take it off expected-failures/{suite}.txt")
    return bool(tests) and failures.keys() == expected


def draw(tests: list[Path], suite: str, count: int | None, seed: int) -> list[Path]:
    """Draws from each folder in turn, so that the huge generated families do not drown the rest."""
    rng = random.Random(seed)
    by_folder: dict[Path, list[Path]] = defaultdict(list)
    for test in tests:
        by_folder[test.parent].append(test)
    ranked = [
        (rank, rng.random(), test)
        for group in by_folder.values()
        for rank, test in enumerate(rng.sample(group, len(group)))
    ]
    drawn: list[Path] = []
    for *_, test in sorted(ranked):
        if len(drawn) == count:
            break
        if suite_of(test) == suite:
            drawn.append(test)
    return drawn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=["compile", "roundtrip", "spirv", "play"])
    parser.add_argument("--dir", type=Path, help="judge the piglit-format tests in this folder instead")
    parser.add_argument("--match", default="", help="only tests whose path matches this regular expression")
    parser.add_argument("--sample", type=int, help="how many tests to draw (default: all)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--flags", default="", help="more arguments for the compiler, as --flags='--preset lower-all'")
    parser.add_argument("--list", action="store_true", help="print the drawn tests and stop")
    args = parser.parse_args()

    suffixes = {".shader_test", *(f".{stage}" for stage in STAGES)}
    roots = [args.dir] if args.dir else [PIGLIT / "tests", PIGLIT / "generated_tests"]
    found = sorted(p for root in roots for p in root.rglob("*") if p.suffix in suffixes)
    suite = "compile" if args.suite == "compile" else "roundtrip"
    tests = draw([p for p in found if re.search(args.match, str(p))], suite, args.sample, args.seed)
    if args.list:
        print(*tests, sep="\n")
        return
    flags = args.flags.split()
    if args.suite == "play":
        failures = play(tests, flags)
    else:
        judges: dict[str, Callable[[Path], None]] = {
            "compile": judge_compile,
            "roundtrip": lambda test: judge_roundtrip(test, flags),
            "spirv": lambda test: judge_spirv(test, flags),
        }
        tally = judge_all(tests, judges[args.suite])
        print(tally)
        failures = tally.failures
    sys.exit(0 if is_as_expected(args.suite, flags, tests, failures) else 1)


if __name__ == "__main__":
    main()
