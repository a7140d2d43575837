"""The real `moot serve` and `moot worker` on loopback, against the stand-ins."""

import asyncio
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from tests.deployment import Deployment, RedisServer
from tests.standins.models import Models
from tests.standins.slack import Slack

QUESTION = "REST or GraphQL for our public API?"


@dataclass
class Figure:
    name: str
    value: float
    baseline: float
    unit: str
    at_most: float = None
    at_least: float = None

    def __str__(self):
        ratio = self.value / self.baseline
        target, met = (
            (f"≤ {self.at_most:g}", ratio <= self.at_most)
            if self.at_most
            else (f"≥ {self.at_least:g}", ratio >= self.at_least)
        )
        shown = [f"{each:,.{0 if each >= 100 else 2}f} {self.unit}" for each in (self.value, self.baseline)]
        return f"| {self.name} | {shown[0]} | {shown[1]} | {ratio:.3f} | {target} | {'yes' if met else '**no**'} |"


@asynccontextmanager
async def rig(delay, **env):
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        slack, models, redis = [
            await stack.enter_async_context(each) for each in (Slack(), Models(delay), RedisServer(folder))
        ]
        moot = await stack.enter_async_context(Deployment(folder, slack, models, REDIS_URL=redis.url, **env))
        serve, worker = await moot.start()
        verdicts = {}  # by card, the future time at which its verdict is posted
        slack.on_post = lambda post: post.text.startswith("Verdict") and verdicts[post.thread].set_result(post.at)
        yield SimpleNamespace(
            slack=slack, models=models, redis=redis, moot=moot, serve=serve, worker=worker, verdicts=verdicts
        )
        assert slack.violations == []


async def click_to_verdict(rig, team, card):
    """The click, and when its verdict was posted."""
    rig.verdicts[card.id] = verdict = asyncio.get_running_loop().create_future()
    click = await team.press("ana", card, card.buttons["Full debate (cross-model)"])
    return click, await asyncio.wait_for(verdict, 600)


async def one_alone(rig):
    team = await rig.slack.new_team()
    click, posted = await click_to_verdict(rig, team, await team.ask("ana", QUESTION))
    return posted - click.at
