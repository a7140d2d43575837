"""People debate and vote on both platforms while everything around them fails."""

import asyncio
import itertools
import math
import random
import re
from contextlib import suppress

import aiohttp

from jobs.storage import keys
from tests.chaos.audit import Audit, Confirmed
from tests.chaos.faults import Faults
from tests.deployment import Deployment, RedisServer
from tests.engine.calls import first_answer, may_call_first
from tests.standins import connector
from tests.standins.chat import id_of
from tests.standins.discord_api import Discord
from tests.standins.loopback import until
from tests.standins.models import Models
from tests.standins.proxy import Distance
from tests.standins.slack import Slack

CYCLE_SECONDS, CONDITIONS = 50, 4  # besides the time that each condition lasts
# One person asks for all of a team's debates. The caps are raised and not lifted, so that their holds meet the faults.
ROOM = "[policy]\ndebates_per_person_per_hour = 1_000\n[policy.deployment]\ndaily_usd = 10_000\n"
ASKED = "What would make either one hard for our partners?"
TOOL_CALLS = [("python", {"code": "print(6 * 7)"}), ("wiki__search", {"words": "partners"})]
UNANSWERED = (AssertionError, aiohttp.ClientError, ConnectionError)


async def persist(attempt):
    """People try again when nothing happens."""
    for _ in range(20):
        with suppress(*UNANSWERED):
            return await attempt()
        await asyncio.sleep(2)
    return await attempt()


async def told(request, text):
    return await until(lambda: next((reply for reply in request.replies if text in reply.text), None), 10)


async def take_part(team, channel, number, delay, serial, confirmed):
    """One debate, from its question to two votes. In every third, a teammate is asked in private first."""
    await asyncio.sleep(delay)
    mate = f"mate{number}"
    options = {"ask": team.at(mate)} if number % 3 == 0 else {}

    async def ask():
        if not team.cards(channel):
            question = f"REST or GraphQL for service {next(serial)}?"
            await team.debate("ana", question, channel, mode="cross-model", **options)
        return (await until(lambda: team.cards(channel), 15))[0]

    async def answer():
        if "I am asking people" not in card.text and has_clicked_share:
            return  # it was taken, and only the thanks were lost
        form = await team.click(mate, team.direct(mate)[0], "Answer privately")
        await until(lambda: form.form, 10)
        wording = await told(await team.submit(form, text="Two partners still use SOAP."), "Nothing is shared without")
        has_clicked_share.append(True)
        await told(await team.click(mate, wording, "Share it unnamed"), "without your name")
        confirmed.answers[id_of(card)] = re.search(r"Some wording n\d+\.", wording.text)[0]

    async def vote(user):
        await told(await team.vote(user, card, "REST"), "Your vote")
        confirmed.votes.add((id_of(card), team.user_id(user)))

    def has_stopped():
        return "stopped" in card.text

    card = await persist(ask)
    if options:
        await until(lambda: team.direct(mate) or has_stopped(), 200, lambda: team.transcript(card))
        has_clicked_share = []
        if team.direct(mate):
            await persist(answer)
        confirmed.questions[id_of(card)] = team.direct(mate)
    await until(lambda: "Recommendation" in card.text or has_stopped(), 200, lambda: team.transcript(card))
    for user in ("bo", "cy") if "Recommendation" in card.text else ():
        await persist(lambda user=user: vote(user))


async def chaos(folder, count, seed, cycles, condition_seconds):
    draws, confirmed, serial = random.Random(seed), Confirmed(), itertools.count()
    async with (
        Slack() as slack,
        Discord() as discord,
        Models(delay=1.5) as models,
        RedisServer(folder) as redis,
        Distance(redis.port, 0) as distance,
        Deployment(folder, slack, discord, models, config=ROOM, REDIS_URL=f"redis://127.0.0.1:{distance.port}") as moot,
    ):
        faults = Faults(moot, redis, distance, models, draws, condition_seconds)
        await faults.start_front_end()
        teams = [await platform.new_team() for _ in range(max(1, count // 20)) for platform in (slack, discord)]
        channels = [await teams[number % len(teams)].new_channel() for number in range(count)]
        wiki = connector.config(channels=channels, arguments=["--chaos", "0.1"], more="seconds = 5")
        (folder / "moot.toml").write_text(ROOM + wiki)
        await faults.start_workers()
        for platform in (slack, discord):
            platform.fail_at_random(seed, 0.08)
        discord.nonce_seconds = 10  # long enough for discord.py's own retries, and no help after a takeover
        models.questions = [ASKED]
        models.use_tools(lambda call: first_answer(call) and may_call_first(call), TOOL_CALLS, math.inf)
        odds = random.Random(seed)
        for status in (429, 500):
            models.rule(lambda call: odds.random() < 0.03, status=status)
        apart = cycles * (CYCLE_SECONDS + CONDITIONS * condition_seconds) / count
        parts = [take_part(teams[n % len(teams)], channels[n], n, n * apart, serial, confirmed) for n in range(count)]
        people = asyncio.gather(*parts)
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
        audit.votes(debates, confirmed.votes)
        audit.answers(debates, confirmed)
        audit.tools(debates)
        audit.calls(debates, models.calls)
        audit.faults += [
            f"{each.id} is still {each.phase}" for each in debates if each.phase not in ("voting", "failed")
        ]
        audit.faults += slack.violations + discord.violations
        audit.figures |= {"faults": faults.done}
        audit.figures["slowest takeover, seconds"] = round(max(faults.takeovers), 1)
        return audit
