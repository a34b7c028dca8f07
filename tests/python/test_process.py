"""Starting and ending, threads, and several modules."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import formulas
import numpy as np
import other_formulas
import pytest

PRELUDE = "import sys, threading, numpy as np\nx = np.ones((1000, 1000))\n"


def output_of(program, **variables):
    command = [sys.executable, "-c", PRELUDE + program]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_two_modules_share_a_process():
    assert other_formulas.copy(np.arange(2, dtype="i4")).tolist() == [1, 2]
    assert formulas.copy(np.ones((1, 1))).tolist() == [[1]]


def test_the_package_imports_no_framework_until_it_is_asked_to():
    program = "import formulas, segue\nprint('torch' in sys.modules, 'jax' in sys.modules)\n"
    program += "segue.torch.operator(formulas.copy)\nprint('torch' in sys.modules, 'jax' in sys.modules)"
    assert output_of(program).split() == ["False", "False", "True", "False"]


@pytest.mark.parametrize(
    "program",
    [
        "import formulas, other_formulas\nsys.kept = [formulas.copy(x), other_formulas.copy(np.ones(1, 'i4'))]",
        "import formulas\nsys.kept = formulas.copy(x)\ndel sys.modules['formulas'], formulas",
        "import formulas, segue, torch\nsys.kept = segue.torch.operator(formulas.copy)(torch.ones(9, 9).double())",
        "t = threading.Thread(target=lambda: __import__('formulas').copy(x))\nt.start()\nt.join()\n"
        "sys.modules['formulas'].copy(x)",
        "import formulas, time\ndef work():\n    while True: formulas.copy(x)\n"
        "threading.Thread(target=work, daemon=True).start()\ntime.sleep(0.1)",
    ],
    ids=["arrays outlive", "module dropped", "tensors outlive", "imported by a thread", "a daemon in a call"],
)
def test_the_process_ends_quietly(program):
    assert output_of(program) == ""


def test_a_forked_child_can_call():
    program = "import formulas, os, signal\nformulas.copy(x)\nif os.fork() == 0:\n    signal.alarm(20)\n"
    program += "    os._exit(int(formulas.copy(x)[-1, -1]) + 6)\nprint(os.waitstatus_to_exitcode(os.wait()[1]))"
    assert output_of(program, OMP_NUM_THREADS="2", PYTHONWARNINGS="ignore") == "7"


def test_a_call_releases_the_gil():
    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(lambda _: formulas.meet(), range(2)))


def test_threads_get_the_bits_of_one():
    random = np.random.default_rng(1)
    x, (src, dst) = random.normal(size=(20_000, 32)), random.integers(20_000, size=(2, 100_000))
    expected = formulas.gated(x, x, src, dst)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(lambda _: formulas.gated(x, x, src, dst), range(12)):
            np.testing.assert_array_equal(found, expected)


def test_a_call_follows_openmps_thread_count():
    for threads in ("1", "3"):
        assert output_of("import formulas\nprint(formulas.workers())", OMP_NUM_THREADS=threads) == threads
    program = "import torch, formulas\ntorch.set_num_threads(1)\nprint(formulas.workers())"
    assert output_of(program, OMP_NUM_THREADS="2") == "1"
