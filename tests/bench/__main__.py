"""`python -m tests.bench [latency] [load] [archive]`. docs/performance.md has the method and the figures."""

import asyncio
import resource
import sys

from tests.bench import archive, latency, load
from tests.deployment import Deployment

MEASURES = {"latency": latency, "load": load, "archive": archive}


async def main(names):
    print("| Measure | Moot | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|")
    for name in names:
        async for figure in MEASURES[name].measure():
            print(figure, flush=True)


if __name__ == "__main__":
    Deployment.forks = False
    if unknown := set(sys.argv[1:]) - set(MEASURES):
        sys.exit(f"There is no measure {unknown.pop()}. Choose from: {', '.join(MEASURES)}.")
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(resource.getrlimit(resource.RLIMIT_NOFILE)[1], 65_536),) * 2)
    asyncio.run(main(sys.argv[1:] or MEASURES))
