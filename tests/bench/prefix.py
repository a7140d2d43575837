"""How much of a seat's later calls a provider could take from its cache."""

import json
import random
from itertools import pairwise, takewhile

from tests.bench.rig import QUESTION, Figure, rig
from tests.standins.loopback import until

PAGES, WORDS_A_PAGE = 20, 500


async def measure():
    draws, vocabulary = random.Random(0), ["the", "cache", "of", "partner", "query", "is", "latency", "and", "schema"]
    material = "\n\n".join(" ".join(draws.choices(vocabulary, k=50)) + "." for _ in range(PAGES * WORDS_A_PAGE // 50))
    async with rig(0) as bench:
        team = await bench.slack.new_team()
        bench.slack.on_post = lambda post: None
        _, request = await team.say(
            "ana", f"{team.at('moot')} {QUESTION} --mode cross-model", {"design.md": material.encode()}
        )
        await team.click("ana", await request.told("design.md"), "Send and debate")
        await team.sees((await until(team.cards))[0], "Verdict")
    repeated = whole = 0
    for side in ("REST", "GraphQL"):
        inputs = [json.dumps(call.schema) + call.prompt for call in bench.models.calls if call.side == side]
        for earlier, later in pairwise(inputs):
            repeated += sum(takewhile(bool, map(str.__eq__, earlier, later)))
        whole += sum(map(len, inputs[1:]))
    yield Figure("Repeated prefix in a seat's later calls", repeated, whole, "characters", at_least=0.8)
