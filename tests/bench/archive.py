"""List, search and vote as the archive grows tenfold, all of it in one workspace.

Each figure is the median of 60 tries, from the request to the private answer. Then come the commands at 20,000 debates
in 100 channels, a third of them private: each is the median of seven tries, by people whom Moot has not met.
"""

import asyncio
import random
import time
from itertools import accumulate
from statistics import median

from engine.record import events as ev
from engine.record.state import Debate
from jobs.storage import indexes, keys
from tests.bench.rig import PLATFORMS, QUESTION, ROUND_TRIP, Figure, rig
from tests.standins.chat import id_of
from tests.standins.loopback import until
from tests.standins.slack_team import BOT

SIZES, TRIES = (10_000, 100_000), 60
SPREAD, CHANNELS, SPREAD_TRIES = 20_000, 100, 7
WORDS = [f"word{number}" for number in range(5_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


async def fill(bench, model, numbers, channels):
    """Copies of a real journal, each with a question of its own. One in ten still has its vote open."""
    draws, later = random.Random(numbers.start), model.events[1:]
    stored, ruled, closed = [event.model_dump_json() for event in later], model.last(ev.Ruled), ev.VoteClosed()
    async with bench.redis.client.pipeline(transaction=False) as pipe:
        for number in numbers:
            question = " ".join(draws.choices(WORDS, cum_weights=ZIPF, k=8))
            own = {"id": f"{number:010x}", "question": question, "channel": draws.choice(channels)}
            opened = model.opened.model_copy(update=own | {"at": model.opened.at - number})
            debate, ending = Debate(opened), [closed] * bool(number % 10)
            for command in (each for event in (opened, ruled, *ending) for each in indexes.update(debate, event)):
                pipe.execute_command(*command)
            journal = [opened.model_dump_json(), *stored, *(event.model_dump_json() for event in ending)]
            pipe.rpush(keys.of_debate(debate.workspace, debate.id, "log"), *journal)
            pipe.hset(keys.of_debate(debate.workspace, debate.id, "meta"), "phase", "decided" if ending else "voting")
            if len(pipe) > 10_000:
                await pipe.execute()
        await pipe.execute()
    while (await bench.redis.client.info("persistence"))["aof_rewrite_in_progress"]:
        await asyncio.sleep(0.5)


async def seconds(act, tries=TRIES):
    taken = []
    for number in range(tries):
        request = await act(number)
        taken.append((await request.told()).at - request.at)
    return median(taken)


async def first_debate(bench):
    """Returns a new team, the ballot of its one debate, and that debate."""
    team = await bench.platform.new_team()
    card = await team.ask("ana", QUESTION, mode="quick")
    ballot = await team.sees(card, "What do we decide?")
    return team, ballot, await bench.redis.store.load(team.workspace, id_of(card))


async def many_channels(bench, platform, team, readers):
    members = [None, None, None, None, ["ana"], ["ana", *readers]]
    channels = [await team.new_channel(members[number % len(members)]) for number in range(CHANNELS)]
    if platform == "Slack":  # as its debates there would have made it
        for channel in channels:
            bench.platform.channels[channel].members.add(BOT)
    return channels


async def in_many_channels(platform):
    async with rig(0, platform) as bench:
        team, _, model = await first_debate(bench)
        readers = [f"reader{number}" for number in range(2 * SPREAD_TRIES)]
        channels = await many_channels(bench, platform, team, readers)
        talk, _ = await team.say("bo", "Lunch?")

        async def mention():
            _, request = await team.say("bo", f"{team.at('moot')} help", under=talk)
            answer = await until(lambda: [each for each in request.replies + team.direct("bo") if each.at > request.at])
            return answer[0].at - request.at

        async def to_the_buttons(number):
            began = time.time()
            card = await team.ask(f"asker{number}", f"{WORDS[number]} or {WORDS[number + 1]}?", channels[6 * number])
            return card.at - began

        await fill(bench, model, range(200), channels)
        few = median([await mention() for _ in range(SPREAD_TRIES)])
        await fill(bench, model, range(200, SPREAD), channels)
        many = median([await mention() for _ in range(SPREAD_TRIES)])
        taken = {
            "`/debate` to its buttons": median([await to_the_buttons(number) for number in range(SPREAD_TRIES)]),
            "List": await seconds(lambda n: team.moot(readers.pop(), "list"), SPREAD_TRIES),
            "Search": await seconds(lambda n: team.moot(readers.pop(), "search", WORDS[n]), SPREAD_TRIES),
        }
    for name, value in taken.items():
        yield Figure(f"{name}, 20,000 debates in 100 channels, {platform}", value, ROUND_TRIP, "s", at_most=4)
    yield Figure(f"A mention at 20,000 debates and at 200, {platform}", many, few, "s", at_most=1.2)


async def measure():
    for figures in (growing(), *map(in_many_channels, PLATFORMS)):
        async for figure in figures:
            yield figure


async def growing():
    async with rig(0) as bench:
        team, ballot, model = await first_debate(bench)
        acts = {
            "List": lambda n: team.moot("bo", "list"),
            "Search": lambda n: team.moot("bo", "search", f"{WORDS[n % 20]} {WORDS[n]}"),  # the commonest words
            "Vote": lambda n: team.click(f"voter{time.time_ns()}", ballot, "REST"),
        }
        results = []
        for start, size in zip((0, *SIZES), SIZES, strict=False):
            await fill(bench, model, range(start, size), [team.channel])
            results.append({name: await seconds(act) for name, act in acts.items()})
    for name in acts:
        yield Figure(f"{name} with 100,000 debates", results[1][name] * 1e3, results[0][name] * 1e3, "ms", at_most=2)
