"""What every judge needs: the compiler under test, and a tally of verdicts."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

COMPILER = os.environ.get("SHADERLENS", "target/release/shaderlens")
STAGES = ("vert", "tesc", "tese", "geom", "frag", "comp")


class Failed(Exception):
    """The compiler got this case wrong."""


class Skipped(Exception):
    """The outside reference cannot judge this case."""


@dataclass
class Tally:
    passed: int = 0
    skipped: int = 0
    failures: dict[Path, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.passed} passed, {len(self.failures)} failed, {self.skipped} skipped"


def run(*command: str | Path, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, check=False, capture_output=True, text=True, errors="replace", timeout=30, env=env
        )
    except subprocess.TimeoutExpired:
        raise Failed(f"{Path(command[0]).name} gave no answer in 30 s") from None


def first_line(result: subprocess.CompletedProcess[str]) -> str:
    """The first line that a command printed, passing over warnings."""
    lines = (result.stderr.strip() or result.stdout.strip()).splitlines()
    return next((line for line in lines if "warning: " not in line), "")[:240]


def succeed(*command: str | Path) -> str:
    """Runs a command that must succeed and returns what it printed."""
    result = run(*command)
    if result.returncode != 0:
        raise Failed(f"{Path(command[0]).name} exited {result.returncode}: {first_line(result)}")
    return result.stdout


def expect_rejection(*arguments: str | Path) -> None:
    """Only status 1 is a rejection: any other is an acceptance, a usage error or a crash."""
    result = run(COMPILER, *arguments)
    if result.returncode != 1:
        raise Failed(f"expected a diagnostic, got status {result.returncode}")


def validate_spirv(*arguments: str | Path) -> None:
    """Compiles one program, and has spirv-val check the module of each stage."""
    with tempfile.TemporaryDirectory() as folder:
        succeed(COMPILER, "compile", *arguments, "--emit", "spirv", "-o", folder)
        modules = list(Path(folder).glob("*.spv"))
        if not modules:
            raise Failed("no module was written")
        for module in modules:
            succeed("spirv-val", "--target-env", "vulkan1.2", "--scalar-block-layout", module)


def judge_all(cases: Iterable[Path], judge: Callable[[Path], None]) -> Tally:
    """Judges every case on all cores."""
    if not Path(COMPILER).is_file():
        sys.exit(f"no compiler at {COMPILER}: build it, or set SHADERLENS")

    def verdict(case: Path) -> tuple[Path, Exception | None]:
        try:
            judge(case)
        except (Failed, Skipped) as outcome:
            return case, outcome
        return case, None

    tally = Tally()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for case, outcome in pool.map(verdict, cases):
            if outcome is None:
                tally.passed += 1
            elif isinstance(outcome, Skipped):
                tally.skipped += 1
            else:
                tally.failures[case] = str(outcome)
    return tally
