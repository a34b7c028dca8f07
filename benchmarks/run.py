#!/usr/bin/env python3
"""Runs a benchmark suite and writes its report. README.md, beside this file, has the method."""

import subprocess
import sys
import tempfile
from pathlib import Path

from driver import comparison_suites, compile_suite, programs_suite, scaling_suite, spellings_suite
from driver.inputs import InputFolder
from driver.options import Options, parse
from driver.progress import say
from driver.worker import WorkerError, Workers

RUNNERS = {
    **dict.fromkeys(comparison_suites.SUITES, comparison_suites.run),
    **dict.fromkeys(programs_suite.SUITES, programs_suite.run),
    "scaling": scaling_suite.run,
    "spellings": spellings_suite.run,
    "compile": compile_suite.run,
}


def run(options: Options) -> int:
    with tempfile.TemporaryDirectory(prefix="segue-benchmark-") as temporary:
        folder = InputFolder(options.inputs or Path(temporary), keep=options.inputs is not None)
        with Workers(folder) as workers:
            report = RUNNERS[options.suite](options, workers)
            files = report.write(options.report_stem(), workers.versions())
    for table in report.tables:
        say(f"\n{table.markdown()}")
    say(f"\nWrote {', '.join(map(str, files))}")
    for text in report.disagreements():
        print(f"Results differ. {text}", file=sys.stderr)
    return 1 if report.disagreements() else 0


if __name__ == "__main__":
    try:
        sys.exit(run(parse()))
    except (WorkerError, subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"\n{error}")
