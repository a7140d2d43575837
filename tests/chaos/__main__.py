"""`python -m tests.chaos [DEBATES] [SEED]`. docs/developing.md has the method and the figures."""

import asyncio
import sys
import tempfile
from pathlib import Path

from tests.chaos.run import chaos
from tests.deployment import Deployment

if __name__ == "__main__":
    Deployment.forks = False
    debates, seed = (int(each) for each in [*sys.argv[1:], *["200", "1"][len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as folder:
        audit = asyncio.run(chaos(Path(folder), debates, seed, cycles=max(1, debates // 100), condition_seconds=20))
    print("\n".join([*(f"{name}: {value}" for name, value in audit.figures.items()), *audit.faults]))
    sys.exit(bool(audit.faults))
