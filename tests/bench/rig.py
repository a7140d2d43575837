"""The real `moot serve` and `moot worker` on loopback, against the stand-ins."""

import asyncio
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.bench import speech
from tests.deployment import Deployment, RedisServer
from tests.standins.discord_api import Discord
from tests.standins.loopback import until
from tests.standins.models import Models
from tests.standins.slack import Slack
from tests.standins.web import Web

QUESTION = "REST or GraphQL for our public API?"
FIRST_RELEASE = "b4dde40"
PLATFORMS = {"Slack": Slack, "Discord": Discord}
ROUND_TRIP = 0.1  # seconds, to either platform
CLICKS_A_SECOND = 200
# Limits that no load here meets. They are raised and not lifted, so that each call pays for its hold.
ROOM = "debates_per_person_per_hour = 1_000\n[policy.deployment]\ndaily_usd = 100_000\nmonthly_usd = 100_000\n"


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
        if self.at_most:
            target, met = f"≤ {self.at_most:g}", ratio <= self.at_most
        else:
            target, met = f"≥ {self.at_least:g}", ratio >= self.at_least
        shown = [f"{each:,.{0 if each >= 100 else 2}f} {self.unit}" for each in (self.value, self.baseline)]
        return f"| {self.name} | {shown[0]} | {shown[1]} | {ratio:.3f} | {target} | {'yes' if met else '**no**'} |"


class Rig:
    def __init__(self, platform, models, redis, moot, source):
        self.platform, self.models, self.redis, self.moot = platform, models, redis, moot
        self.question = f"{QUESTION} Our notes are at {source}"
        self._verdicts = {}  # by card, the future time at which its verdict is posted
        platform.on_post = self._note

    def _note(self, post):
        if post.text.startswith("Verdict") and (verdict := self._verdicts.get(post.thread or post.channel)):
            verdict.set_result(post.at)

    async def click(self, team, card):
        """Returns the click, and the future time of its verdict."""
        self._verdicts[card.id] = verdict = asyncio.get_running_loop().create_future()
        return await team.press("ana", card, card.buttons["Full debate"]), asyncio.wait_for(verdict, 900)

    async def one_alone(self, question=None):
        """Seconds from the click to the verdict."""
        team = await self.platform.new_team()
        click, verdict = await self.click(team, await team.ask("ana", question or self.question))
        return await verdict - click.at

    async def ask_many(self, workspaces, each):
        """Debates that wait for a mode, each with its team, and in a channel of its own."""
        teams, debates = [await self.platform.new_team() for _ in range(workspaces)], []
        for _ in range(each):
            cards = await asyncio.gather(*[team.ask("ana", self.question, await team.new_channel()) for team in teams])
            debates += zip(teams, cards, strict=True)
        return debates

    async def click_many(self, debates, a_second=CLICKS_A_SECOND):
        """Returns the clicks, and the seconds from the first of them to the last verdict."""

        async def one(number, team, card):
            await asyncio.sleep(number / a_second)
            click, verdict = await self.click(team, card)
            return click, await verdict

        ends = await asyncio.gather(*(one(number, *each) for number, each in enumerate(debates)))
        return [click for click, _ in ends], max(at for _, at in ends) - ends[0][0].at


async def side_by_side(*measures):
    """The figures of measures that mostly wait, and so can run at the same time."""

    async def figures(measure):
        return [figure async for figure in measure]

    return [figure for each in await asyncio.gather(*map(figures, measures)) for figure in each]


@asynccontextmanager
async def rig(delay, platform="Slack", *, workers=1, distance=0, config="", policy="", **env):
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers = (PLATFORMS[platform](), Models(delay), Web(), RedisServer(folder))
        chat, models, web, redis = [await stack.enter_async_context(each) for each in servers]
        chat.latency = ROUND_TRIP
        chat.privileged_allowed = "discord_message_content" in config
        speech.at_length(models)
        config = f'allow_hosts = ["127.0.0.1:{web.port}"]\n{config}[policy]\n{policy}{ROOM}'
        moot = await stack.enter_async_context(
            Deployment(folder, chat, models, config=config, REDIS_URL=redis.url, **env)
        )
        if distance:
            relay = await moot.spawn(str(redis.port), distance, command=[sys.executable, "-m", "tests.bench.distance"])
            moot.env["REDIS_URL"] = f"redis://127.0.0.1:{int(await until(relay.log.read_text))}"
        bench = Rig(chat, models, redis, moot, web.add("notes.txt", speech.serve_source))
        bench.serve, *bench.workers = await asyncio.gather(moot.serve(), *(moot.worker() for _ in range(workers)))
        yield bench
        assert chat.violations == []


def unpack_first_release(folder):
    return unpack(FIRST_RELEASE, folder)


def unpack(commit, folder):
    """Unpacks a commit from the clone's history. Returns its folder, for PYTHONPATH."""
    archive = subprocess.run(["git", "archive", commit], cwd=Path(__file__).parents[2], check=True, stdout=-1)
    (folder := folder / commit).mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return str(folder)
