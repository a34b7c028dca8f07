"""Holds the device kernels for rows to their loads, stores, registers and stack: check_row_kernels.py PTX PTXAS_LOG."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

MAX_REGISTERS = 64


@dataclass(frozen=True)
class Workload:
    name: str
    has: tuple[str, ...]
    lacks: tuple[str, ...]
    rows_in_flight: int


WORKLOADS = [
    Workload("bag_large", ("ThreadReduction", "Gathered"), ("Relu", "Sigmoid"), 4),
    Workload("graph_conv", ("ThreadReduction", "Relu"), (), 4),
    Workload("gated", ("ThreadReduction", "Sigmoid"), (), 2),
    Workload("gather of rows", ("MapKernel", "Gathered"), (), 1),
]


def kernels_in(ptx: str) -> dict[str, str]:
    parts = re.split(r"^(?:\.\w+ )*\.entry (\w+)", ptx, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def most_in_flight(body: str) -> int:
    """The longest run of 16-byte loads with no addition between them, which would have to wait for one."""
    return max(len(re.findall(r"ld\.global[.\w]*\.v4\.", run)) for run in re.split(r"\b(?:add|fma)[.\w]*\.f32", body))


def stack_and_registers(name: str, log: str) -> tuple[int, int]:
    usage = re.search(
        rf"Function properties for {name}\s+(\d+) bytes stack frame.*?Used (\d+) registers", log, re.DOTALL
    )
    if usage is None:
        sys.exit(f"ptxas did not report on {name}")
    return int(usage[1]), int(usage[2])


def faults_of(workload: Workload, kernels: dict[str, str], log: str) -> list[str]:
    names = [
        name
        for name in kernels
        if all(part in name for part in ("AlignedLines", *workload.has)) and not any(p in name for p in workload.lacks)
    ]
    if not names:
        return ["no kernel has aligned loads"]
    faults = []
    for name in names:
        stack, registers = stack_and_registers(name, log)
        loads = most_in_flight(kernels[name])
        stores = len(re.findall(r"st\.global[.\w]*\.v4\.", kernels[name]))
        print(f"{workload.name}: {loads} loads in flight, {stores} wide stores, {registers} registers, stack {stack}")
        rules = {
            f"fewer than {workload.rows_in_flight} loads of 16 bytes in flight": loads < workload.rows_in_flight,
            "no store of 16 bytes": stores == 0,
            f"more than {MAX_REGISTERS} registers": registers > MAX_REGISTERS,
            "a stack frame": stack > 0,
        }
        faults += [fault for fault, holds in rules.items() if holds]
    return faults


def faults_of_element_gradient(kernels: dict[str, str], log: str) -> list[str]:
    """A stack frame would mean that the tape has not ended up in registers."""
    usages = [stack_and_registers(name, log) for name in kernels if "EntryGradient" in name]
    if not usages:
        return ["element_gradient: no kernel computes it"]
    for stack, registers in usages:
        print(f"element_gradient: {registers} registers, stack {stack}")
    return ["element_gradient: a stack frame" for stack, _ in usages if stack > 0]


def main() -> None:
    ptx, log = (Path(path).read_text() for path in sys.argv[1:])
    kernels = kernels_in(ptx)
    faults = [f"{workload.name}: {fault}" for workload in WORKLOADS for fault in faults_of(workload, kernels, log)]
    faults += faults_of_element_gradient(kernels, log)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
