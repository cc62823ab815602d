#!/usr/bin/env python3
"""Shows that the random programs can fail: plants faults, one at a time, in a copy of the project.

Run it from anywhere. Give words to plant only the faults whose names contain them.
"""
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COPY = ROOT / "target/planted"
BATCH, MOST_PROGRAMS = 8, 200
COMPILE, RUNTIME = "autodiff-macros/src/", "autodiff-runtime/src/"


@dataclass
class Fault:
    name: str
    file: str
    right: str
    wrong: str


FAULTS = [
    Fault("names: a glob brings what is private", COMPILE + "names/resolve.rs",
          "if scope.sees(answer.reach) =>", "=>"),
    Fault("names: a glob hides a named import", COMPILE + "names/resolve.rs",
          "if let Some(answer) = self.explicit(scope, name, namespace) {",
          "if let Some(answer) = self.explicit(scope, name, namespace).filter(|it| it.plain_import.is_none()) {"),
    Fault("names: an import counts whatever its `cfg`", COMPILE + "names/collect.rs",
          "} else if !attributes.is_off {", '} else if !attributes.is_off || item.keyword() == "use" {'),
    Fault("names: macros leave every module", COMPILE + "names/macros.rs",
          "if !entry.attributes.macro_use &&", "if false &&"),
    Fault("lower: a `move` closure shares its variables", COMPILE + "lower/calls/closure.rs",
          "|_| it.capture.is_some()", "|_| false"),
    Fault("lower: a borrowed iterator starts again", COMPILE + "lower/models/iterator/mod.rs",
          "Ok(Node::Lent(inner.clone(), *taken).of(Count::Unknown))",
          'Ok(Node::Lent(inner.clone(), self.out().cell("taken", ZERO)).of(Count::Unknown))'),
    Fault("activity: accumulation carries nothing", COMPILE + "ad/activity.rs",
          "Stmt::Store(place, value) | Stmt::Add(place, value, _) =>", "Stmt::Store(place, value) =>"),
    Fault("recall: overwritten values are read again", COMPILE + "ad/recall.rs",
          "if repeatable(at, expr)", "if repeatable(at, expr) || matches!(expr, Expr::Load(_))"),
    Fault("simplify: stores to other indices never alias", COMPILE + "opt/simplify/memory.rs",
          "a.var().is_none() && b.var().is_none() && a != b", "a != b"),
    Fault("hoist: loads leave loops that write", COMPILE + "opt/hoist.rs",
          "undisturbed && !wasteful", "(undisturbed || matches!(expr, Expr::Load(_))) && !wasteful"),
    Fault("order: dependent loops ascend", COMPILE + "opt/order.rs",
          "!it.is_independent(symbols)", "it.is_independent(symbols)"),
    Fault("privatise: a partial overwrite counts as whole", COMPILE + "opt/privatise.rs",
          "own_element && it.count == self.len", "own_element"),
    Fault("fold: constants in `f32` lose digits", COMPILE + "ir/scalar.rs",
          "f64::from(value as f32)", "f64::from(f32::from_bits((value as f32).to_bits() & !1))"),
    Fault("linearise: the loser of max gets the derivative", COMPILE + "ad/linearise.rs",
          "is_nonzero(weight), position == 0)", "is_nonzero(weight), position == 1)"),
    Fault("slope: tanh", RUNTIME + "scalar/slope.rs", "c::<S>(1.0) - y * y", "c::<S>(1.0) - x * y"),
    Fault("slope: powf by its exponent", RUNTIME + "scalar/slope.rs", "y.scale(a.ln())", "y.scale(a.ln_1p())"),
    Fault("slope: sin has no curvature", RUNTIME + "scalar/slope.rs",
          "sin(x, _y) = x.cos();", "sin(x, _y) = c(x.to_f64().cos());"),
]


def first_failure(starts: Iterable[int], count: int) -> str | None:
    """Runs `count` programs from each start until one fails.

    An error in the copy's own build is no catch. Nor is one by the IR's verifier, which says nothing of the oracle.
    """
    for first in starts:
        command = [str(COPY / "target/debug/campaign"), str(first), str(count), "--no-shrink"]
        done = subprocess.run(command, capture_output=True, text=True)
        if "programs" not in done.stdout:
            sys.exit(done.stderr)
        for line in done.stdout.splitlines():
            if "/seed_" in line and "is faulty" not in line:
                return line.partition("/seed_")[2]
    return None


def copy_project() -> None:
    COPY.mkdir(parents=True, exist_ok=True)
    for name in ("Cargo.toml", "Cargo.lock"):
        shutil.copy(ROOT / name, COPY)
    for manifest in ROOT.glob("*/Cargo.toml"):
        shutil.rmtree(COPY / manifest.parent.name, ignore_errors=True)
        shutil.copytree(manifest.parent, COPY / manifest.parent.name, copy_function=shutil.copy)
    subprocess.run(["cargo", "build", "--quiet", "-p", "ui-tests", "--bin", "campaign"], cwd=COPY, check=True)


def main() -> int:
    faults = [fault for fault in FAULTS if all(word in fault.name for word in sys.argv[1:])]
    sources = {fault.file: (ROOT / fault.file).read_text() for fault in faults}
    for fault in faults:
        if sources[fault.file].count(fault.right) != 1:
            sys.exit(f"{fault.file} has changed: update the fault `{fault.name}`")
    copy_project()
    witnesses: list[int] = []
    for fault in faults:
        (COPY / fault.file).write_text(sources[fault.file].replace(fault.right, fault.wrong))
        failure = first_failure(range(0, MOST_PROGRAMS, BATCH), BATCH)
        (COPY / fault.file).write_text(sources[fault.file])
        print(f"caught {fault.name}\n    {failure[:110]}" if failure else f"MISSED {fault.name}", flush=True)
        witnesses += [int(failure.partition(":")[0])] if failure else []
    if failure := first_failure(set(witnesses), 1):
        sys.exit(f"this fails with no fault planted: {failure}")
    print(f"{len(witnesses)} of {len(faults)} faults caught, by programs that pass without them")
    return int(len(witnesses) < len(faults))


if __name__ == "__main__":
    sys.exit(main())
