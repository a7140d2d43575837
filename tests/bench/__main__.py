"""`python -m tests.bench [MEASURE…]`. docs/developing.md has the method and the figures."""

import resource
import sys
from importlib import import_module

import uvloop

from tests.deployment import Deployment
from tests.standins import slack_blockkit

MEASURES = (
    *("latency", "load", "worker_cpu", "distance", "idle", "neighbours", "tables", "memory"),
    *("money", "start_up", "archive", "recall_speed", "history", "features", "crowds", "local"),
)


async def main(names):
    print("| Measure | Moot | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|")
    for name in names:
        async for figure in import_module(f"tests.bench.{name}").measure():
            print(figure, flush=True)


if __name__ == "__main__":
    Deployment.forks = slack_blockkit.asked = False
    if unknown := set(sys.argv[1:]) - set(MEASURES):
        sys.exit(f"There is no measure {unknown.pop()}. Choose from: {', '.join(MEASURES)}.")
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(resource.getrlimit(resource.RLIMIT_NOFILE)[1], 65_536),) * 2)
    uvloop.run(main(sys.argv[1:] or MEASURES))
