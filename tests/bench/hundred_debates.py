"""`python -m tests.bench.hundred_debates PLATFORM LATENCY [no-split]` prints the worker's CPU seconds for a debate.

It also runs in the release's tree, so it uses only what that rig has too.
"""

import sys

import psutil
import uvloop

from tests.bench.rig import rig
from tests.deployment import Deployment
from tests.standins import slack_blockkit
from tests.standins.loopback import until

DELAY, WORKSPACES, EACH = 10, 20, 5  # as many as Discord's limit on a bot's requests lets through in that time
CLICKS_A_SECOND = 20  # on a slow host, more keep Discord's stand-in too busy to hear acknowledgements in time


def cpu_of(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


async def whole_threads(debates, replies):
    for team, card in debates:  # the last edit and the ballots are delivered in either order
        await team.sees(card, "What do we decide?", 120)
        await until(lambda card=card: "Recommendation" in card.text, 120)
        assert len(team.thread(card)) == replies, team.transcript(card)


async def main(platform, latency, no_split=False):
    calls, replies = (5, 5) if no_split else (16, 7)
    async with rig(0, platform) as bench:
        bench.platform.latency = float(latency)
        bench.models.agree = bool(no_split)
        await bench.one_alone()  # what the first debate loads is no debate's cost
        bench.models.delay = DELAY
        bench.models.remember = False
        debates = await bench.ask_many(WORKSPACES, EACH)
        posts = []
        note = bench.platform.on_post
        bench.platform.on_post = lambda post: (posts.append(post), note(post))
        before = cpu_of(bench.workers[0])
        await bench.click_many(debates, CLICKS_A_SECOND)
        await whole_threads(debates, replies)
        await until(lambda: len(posts) >= (replies + 1) * len(debates))  # each asker gets a direct message too
        assert bench.models.answered == calls * (1 + len(debates)), bench.models.answered
        print((cpu_of(bench.workers[0]) - before) / len(debates))


if __name__ == "__main__":
    Deployment.forks = slack_blockkit.asked = False
    uvloop.run(main(*sys.argv[1:]))
