"""A small debate beside a restore and after a large vote, and what a burst of replies costs.

Models answer at once. A debate is timed from `/debate` to its verdict, and each figure is the median of several.
"""

import asyncio
import time
from statistics import median

from engine.record import events as ev
from engine.record.options import Person
from tests.bench.rig import PLATFORMS, QUESTION, Figure, rig, side_by_side
from tests.bot.scenarios.steps import decide, ruled
from tests.standins.chat import id_of
from tests.standins.loopback import until

RESTORED, VOTERS, TRIES = 20_000, 500, 3
REPLIES, BURST_SECONDS = 200, 27


async def small_debate(team):
    await asyncio.sleep(1)  # the last one's posts have ended
    channel = await team.new_channel()
    began = time.time()
    card = await team.ask("ana", "Tabs or spaces?", channel, mode="quick")
    return (await team.sees(card, "Verdict", 300)).at - began


async def small_debates(team):
    return median([await small_debate(team) for _ in range(TRIES)])


async def beside_a_restore():
    async with rig(0) as bench:
        team = await bench.platform.new_team()
        await decide(team, card := await ruled(team), "REST")
        await team.shows(card, "Outcome")
        *head, line, end = (await bench.moot.run("export")).out.splitlines(keepends=True)
        with (bench.moot.folder / "export.jsonl").open("w") as file:
            file.writelines(head)
            file.writelines(line.replace(id_of(card), f"{number:010x}") for number in range(RESTORED))
            file.write(end)
        other = await bench.platform.new_team()
        alone = await small_debates(other)
        importing, during = await bench.moot.spawn("import", "export.jsonl"), []
        while importing.returncode is None:
            during.append(await small_debate(other))
            await asyncio.sleep(3)
        assert f"imported: {RESTORED}" in importing.log.read_text()
        after = await small_debates(other)
    yield Figure("A small debate during a restore of 20,000", median(during), alone, "s", at_most=1.5)
    yield Figure("The same just after it", after, alone, "s", at_most=1.5)


async def after_a_vote(platform):
    async with rig(0, platform) as bench:
        team = await bench.platform.new_team()
        card = await ruled(team)
        alone = await small_debates(team)
        debate = await bench.redis.store.load(team.workspace, id_of(card))
        voters = [f"voter{number}" for number in range(VOTERS)]
        for name in voters:
            vote = ev.VoteCast(ballot="decision", voter=Person(id=team.user_id(name), name=name), choice="0")
            await bench.redis.store.append(debate, vote)
        await team.close_vote("ana", card)
        await until(lambda: any(map(team.direct, voters)))
        after = await small_debates(team)
    yield Figure(f"A small debate just after a vote of 500 closes, {platform}", after, alone, "s", at_most=1.5)


async def a_burst():
    async with rig(0) as bench:
        team = await bench.platform.new_team()
        card = await ruled(team, QUESTION)

        async def reply(number):
            await asyncio.sleep(number * BURST_SECONDS / REPLIES)
            await team.say(f"writer{number % 20}", f"Partner {number} has {number + 2} clients.", under=card)

        await asyncio.gather(*map(reply, range(REPLIES)))

        async def weighed():
            debate = await bench.redis.store.load(team.workspace, id_of(card))
            return len(debate.spoken) == REPLIES and not debate.unweighed and debate

        debate = await until(weighed, pause=0.3)
        rulings = debate.all(ev.Revised)
        assert len({change.said for each in rulings for change in each.changes}) == REPLIES
    yield Figure("Rulings on 200 replies in 27 s", len(rulings), 1, "rulings", at_most=4)


async def measure():
    async for figure in beside_a_restore():
        yield figure
    for figure in await side_by_side(*map(after_a_vote, PLATFORMS), a_burst()):
        yield figure
