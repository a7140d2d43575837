"""The folder beside the clone that holds what the project may not ship: the services' references, and odd files."""

import json
import os
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"
SPECS = Path(os.environ.get("MOOT_SPECS", SHARED / "specs"))
EXCHANGES = os.environ.get("MOOT_EXCHANGES")  # a folder, in which a run without the references notes what to check


def needs(path):
    """Marks a test that reads `path`. It is skipped without it, and `pytest -m shared` runs all such tests."""

    def mark(test):
        return pytest.mark.shared(pytest.mark.skipif(not path.exists(), reason=f"needs {path}")(test))

    return mark


def put_off(check, *arguments):
    """Notes a check that needs a reference. tests/test_references.py makes it later."""
    if EXCHANGES:
        noted = {"test": os.environ.get("PYTEST_CURRENT_TEST"), "check": check, "arguments": arguments}
        with Path(EXCHANGES, f"{os.getpid()}.jsonl").open("a", encoding="utf-8") as file:
            print(json.dumps(noted), file=file)
