"""A cap under a burst of debates with long replies."""

import asyncio
from typing import NamedTuple

from engine.record import events as ev
from jobs.storage import keys
from tests.bench.rig import QUESTION, Figure, rig
from tests.standins.loopback import until

DEBATES, REPLY_TOKENS = 100, 6_000
PRICES = "".join(
    f'[models."{name}"]\nprice = {{ input = 3, output = 15 }}\n'
    for name in ("anthropic:claude-test", "openai:gpt-test")
)


class Spent(NamedTuple):
    in_all: float
    on_verdicts: float
    dearest_call: float
    verdicts: int


async def burst(team, models, redis, debates, mode):
    """What was spent once each debate has its verdict or has stopped."""
    models.rule(thinking=REPLY_TOKENS)
    channels = [await team.new_channel() for _ in range(debates)]
    await asyncio.gather(*(team.debate("ana", QUESTION, channel, mode=mode) for channel in channels))

    async def all_ended():
        await asyncio.sleep(0.3)
        listed = await redis.client.zrange(keys.of_workspace(team.workspace, "all"), 0, -1)
        found = [await redis.store.load(team.workspace, entry.partition("|")[2]) for entry in listed]
        return sum(each.phase in ("voting", "failed") for each in found) == debates and found

    ended = await until(all_ended, 600)
    costs = {each: [call.cost for step in each.all(ev.StepTaken) for call in step.calls] for each in ended}
    assert sum(map(len, costs.values())) == len(models.calls)
    finished = [sum(paid) for debate, paid in costs.items() if debate.verdict]
    dearest = max(cost for paid in costs.values() for cost in paid)
    return Spent(sum(map(sum, costs.values())), sum(finished), dearest, len(finished))


async def measure():
    for cap in (2, 20):
        async with rig(1, config=PRICES, policy=f"daily_usd = {cap}\n") as bench:
            spent = await burst(await bench.platform.new_team(), bench.models, bench.redis, DEBATES, "cross-model")
        one_call_over = round(1 + spent.dearest_call / cap, 3)
        yield Figure(f"Spend of 100 debates under a ${cap} cap", spent.in_all, cap, "$", at_most=one_call_over)
        yield Figure(f"Of that, on {spent.verdicts} with a verdict", spent.on_verdicts, spent.in_all, "$", at_least=0.8)
