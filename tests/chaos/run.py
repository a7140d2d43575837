"""People debate and vote on both platforms while everything around them fails."""

import asyncio
import itertools
import random
from contextlib import suppress

import aiohttp

from jobs.storage import keys
from tests.chaos.audit import Audit
from tests.chaos.faults import Faults
from tests.deployment import Deployment, RedisServer
from tests.standins.chat import id_of
from tests.standins.discord_api import Discord
from tests.standins.loopback import until
from tests.standins.models import Models
from tests.standins.proxy import Distance
from tests.standins.slack import Slack

CYCLE_SECONDS, CONDITIONS = 50, 4  # besides the time that each condition lasts
# One person asks for all of a team's debates. The caps are raised and not lifted, so that their holds meet the faults.
ROOM = "[policy]\ndebates_per_person_per_hour = 1_000\n[policy.deployment]\ndaily_usd = 10_000\n"
UNANSWERED = (AssertionError, aiohttp.ClientError, ConnectionError)


async def persist(attempt):
    """People try again when nothing happens."""
    for _ in range(20):
        with suppress(*UNANSWERED):
            return await attempt()
        await asyncio.sleep(2)
    return await attempt()


async def take_part(team, delay, serial, confirmed):
    await asyncio.sleep(delay)
    channel = await persist(team.new_channel)

    async def ask():
        if not team.cards(channel):
            await team.debate("ana", f"REST or GraphQL for service {next(serial)}?", channel, mode="cross-model")
        return (await until(lambda: team.cards(channel), 15))[0]

    async def vote(user):
        click = await team.vote(user, card, "REST")
        await until(lambda: any("Your vote" in reply.text for reply in click.replies), 10)
        confirmed.add((id_of(card), team.user_id(user)))

    card = await persist(ask)
    await until(lambda: "Recommendation" in card.text or "stopped" in card.text, 200, lambda: team.transcript(card))
    for user in ("bo", "cy") if "Recommendation" in card.text else ():
        await persist(lambda user=user: vote(user))


async def chaos(folder, count, seed, cycles, condition_seconds):
    draws, confirmed, serial = random.Random(seed), set(), itertools.count()
    async with (
        Slack() as slack,
        Discord() as discord,
        Models(delay=1.5) as models,
        RedisServer(folder) as redis,
        Distance(redis.port, 0) as distance,
        Deployment(folder, slack, discord, models, config=ROOM, REDIS_URL=f"redis://127.0.0.1:{distance.port}") as moot,
    ):
        faults = Faults(moot, redis, distance, models, draws, condition_seconds)
        await faults.start()
        for platform in (slack, discord):
            platform.fail_at_random(seed, 0.08)
        discord.nonce_seconds = 10  # long enough for discord.py's own retries, and no help after a takeover
        odds = random.Random(seed)
        for status in (429, 500):
            models.rule(lambda call: odds.random() < 0.03, status=status)
        teams = [await platform.new_team() for _ in range(max(1, count // 20)) for platform in (slack, discord)]
        apart = cycles * (CYCLE_SECONDS + CONDITIONS * condition_seconds) / count
        people = asyncio.gather(*(take_part(teams[n % len(teams)], n * apart, serial, confirmed) for n in range(count)))
        for _ in range(cycles):
            await faults.cycle()
        await people

        async def nothing_owed():
            return not any(
                [await redis.client.zcard(keys.due(queue)) for queue in ("moot", "moot-slack", "moot-discord")]
            )

        await until(nothing_owed, 120)
        audit, debates = Audit(faults.thaws), []
        for team in teams:
            for entry in await redis.client.zrange(keys.of_workspace(team.workspace, "all"), 0, -1):
                debates.append(debate := await redis.store.load(team.workspace, entry.partition("|")[2]))
                journal = await redis.client.lrange(keys.of_debate(team.workspace, debate.id, "log"), 0, -1)
                audit.posts(debate, journal, team)
        audit.votes(debates, confirmed)
        audit.calls(debates, models.calls)
        audit.faults += [
            f"{each.id} is still {each.phase}" for each in debates if each.phase not in ("voting", "failed")
        ]
        audit.faults += slack.violations + discord.violations
        audit.figures |= {"faults": faults.done}
        audit.figures["slowest takeover, seconds"] = round(max(faults.takeovers), 1)
        return audit
