"""A suite's findings as Markdown tables, and the files that they are written to."""

import dataclasses
import json
import os
import statistics
from dataclasses import dataclass, field
from pathlib import Path

from driver import chart
from driver.contest import OTHER_BUILD, SEGUE, Outcome, Timing

MISSING = "-"


def milliseconds(timing: Timing | None) -> str:
    return MISSING if timing is None else f"{float(f'{timing.seconds * 1e3:.3g}'):g}"


def megabytes(size: int | None) -> str:
    return MISSING if size is None else f"{size / 1e6:.0f}"


def ratio(numerator: Timing | None, denominator: Timing | None) -> float | None:
    return numerator.seconds / denominator.seconds if numerator and denominator else None


def factor(value: float | None) -> str:
    return MISSING if value is None else f"{value:.2f}x"


def verdict(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


@dataclass
class Table:
    """Each row maps the columns' titles to its cells. A column with no value in any row is left out."""

    title: str
    rows: list[dict[str, str]] = field(default_factory=list)
    note: str = ""

    def markdown(self) -> str:
        titles = [title for title in self.rows[0] if any(row[title] != MISSING for row in self.rows)]
        widths = [max(len(title), *(len(row[title]) for row in self.rows)) for title in titles]
        lines = [titles, ["-" * width for width in widths], *([row[title] for title in titles] for row in self.rows)]
        grid = "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
        return "\n\n".join(part for part in (f"## {self.title}", grid, self.note) if part)


def every_call(outcomes: list[Outcome]) -> Table:
    cells = [
        {
            "Workload": f"`{outcome.name}`",
            "Call": timing.label,
            "ms": milliseconds(timing),
            "Turns": str(len(timing.turns)),
            "Peak, MB": megabytes(timing.peak_bytes),
        }
        for outcome in outcomes
        for timing in sorted(outcome.timings, key=lambda timing: timing.seconds)
    ]
    return Table("Every call", cells, "A call with no turns was ruled out by its first run, whose time is shown.")


@dataclass
class Report:
    """`details` go to the files but not to the terminal, and `speedups` are the chart's bars."""

    tables: list[Table]
    details: list[Table] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    speedups: dict[str, float] = field(default_factory=dict)
    chart_title: str = ""

    def disagreements(self) -> list[str]:
        return [text for outcome in self.outcomes for text in outcome.disagreements]

    def write(self, stem: Path, versions: list[str]) -> list[Path]:
        setting = [_processor(), *versions]
        sections = ["\n".join(f"- {line}" for line in setting)]
        sections += [f"**Results differ.** {text}" for text in self.disagreements()]
        sections += [table.markdown() for table in self.tables + self.details]
        contents = {
            ".md": "\n\n".join([f"# {stem.name}", *sections]),
            ".json": json.dumps({"setting": setting} | dataclasses.asdict(self), indent=1),
        }
        if self.speedups:
            contents[".svg"] = chart.bars(self.chart_title, self.speedups)
        stem.parent.mkdir(parents=True, exist_ok=True)
        for suffix, text in contents.items():
            stem.with_suffix(suffix).write_text(text + "\n")
        return [stem.with_suffix(suffix) for suffix in contents]


def read_fastest_peers(file: Path) -> dict[str, Timing]:
    outcomes = [
        Outcome(outcome["name"], [Timing(**timing) for timing in outcome["timings"]])
        for outcome in json.loads(file.read_text())["outcomes"]
    ]
    return {outcome.name: peer for outcome in outcomes if (peer := outcome.fastest_peer())}


def _processor() -> str:
    fields = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    model = next((value.strip() for key, _, value in fields if key.strip() == "model name"), os.uname().machine)
    return f"{model}, {len(os.sched_getaffinity(0))} cores"


def beside_other_build(outcomes: list[Outcome]) -> Table:
    pairs = [
        (outcome.name, ours, theirs)
        for outcome in outcomes
        for ours in outcome.timings
        if ours.side == SEGUE and (theirs := outcome.segue(ours.call, build=OTHER_BUILD))
    ]
    cells = [
        {
            "Workload": f"`{name}`",
            "Call": ours.call,
            "This build, ms": milliseconds(ours),
            "Other build, ms": milliseconds(theirs),
            "This / other": factor(ratio(ours, theirs)),
        }
        for name, ours, theirs in pairs
    ]
    mean = statistics.geometric_mean(ours.seconds / theirs.seconds for _, ours, theirs in pairs)
    return Table("Beside another build", cells, f"Geometric mean of {len(pairs)} calls: **{factor(mean)}**.")
