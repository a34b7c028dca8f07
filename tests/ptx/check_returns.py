"""Finds device functions that nvcc has cut short: check_returns.py PTX...

If a constexpr function calls host code, nvcc says nothing and drops all that follows the call. In unoptimised PTX that
leaves a function which never returns.
"""

import re
import sys
from pathlib import Path

# A definition has a bracket right after its name, where a declaration has a line break.
DEFINITION = re.compile(r"^(?:\.\w+ )*\.(?:entry|func) +(?:\([^)]*\) )?(\w+)\(", re.MULTILINE)


def faults_in(path: Path) -> list[str]:
    parts = DEFINITION.split(path.read_text())
    bodies = {name: body for name, body in zip(parts[1::2], parts[2::2], strict=True) if "segue" in name}
    print(f"{path.name}: {len(bodies)} functions")
    if not bodies:
        return [f"{path.name} has none of segue's functions"]
    return [f"{path.name}: {name} never returns" for name, body in bodies.items() if "\tret;" not in body]


def main() -> None:
    faults = [fault for path in sys.argv[1:] for fault in faults_in(Path(path))]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
