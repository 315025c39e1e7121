import os
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def small():
    """A topology that runs in milliseconds."""
    return {
        "model": "llama-3.1-8b",
        "machine": "h100-sxm",
        "traffic": {
            "requests": 60,
            "rate": 20,
            "input_tokens": {"mean": 800, "cv": 1},
            "output_tokens": {"mean": 30, "cv": 0.5},
        },
        "engines": {"main": {"replicas": 2}},
        "slo": {"ttft": "100ms"},
    }


@pytest.fixture
def command():
    """Runs the program that has no Python in it, and returns what it prints."""

    def run(*words):
        program = [ROOT / "build/orrery", *map(os.fspath, words)]
        return subprocess.run(program, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


@pytest.fixture
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait
