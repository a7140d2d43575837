"""A search of 20 channels of 2,000 messages each, while the platform enforces its limits.

The model answers at once, so reading ahead gains nothing. The cold search is timed from the click, and the warm one, in
a second debate with other words, from the model's call of the tool. Each must find a fact in the oldest tenth of a
channel. The baseline is one round trip. Slack's limit lets the cold search read 1,998 messages of every channel, and
the last page of most follows later.
"""

import random
import time

from tests.bench.rig import PLATFORMS, ROUND_TRIP, Figure, rig
from tests.standins.loopback import until

CHANNELS, MESSAGES = 20, 2_000
SPAN = 300 * 86_400
COLD = ("Postmortem: our own build machines pay off above $4,000.", ["CI runners", "build machines", "break even"])
WARM = ("Legal says the vendor contract renews in March.", ["contract renewal", "vendor notice", "lock in period"])


async def fill(team):
    """Writes chatter whose words are as unevenly common as a language's. One message in ten has a reply."""
    draws = random.Random(1)
    words = ["".join(draws.choices("aeioubcdfghklmnprst", k=draws.randint(3, 9))) for _ in range(20_000)]
    words[100:106] = ["runners", "build", "machines", "contract", "vendor", "notice"]
    common = [word for rank, word in enumerate(words, 1) for _ in range(max(1, 20_000 // rank))]
    channels = [await team.named_channel(f"team-{number}") for number in range(CHANNELS)]
    facts = {(channels[-1], 100): COLD[0], (channels[-2], 100): WARM[0]}
    for channel in channels:
        for number in range(MESSAGES):
            at = time.time() - SPAN * (1 - number / MESSAGES)
            text = facts.get((channel, number)) or " ".join(draws.choices(common, k=draws.randint(4, 40)))
            message = await team.wrote(f"person{draws.randrange(30)}", text, at, channel=channel)
            if number % 10 == 0:
                await team.wrote("bo", "Agreed.", at + 60, under=message)
    return channels[0]


async def timed(bench, team, channel, fact, phrasings):
    """Returns the seconds from the click and from the tool's call until the model has the fact."""
    times = {}

    def calls(call):
        times["called"] = time.time()
        return [("history", {"search": phrasings})]

    bench.models.calls.clear()
    bench.models.use_tools(lambda call: "history" in call.tools, calls)
    card = await team.ask("ana", bench.question, channel, history=True)
    click, verdict = await bench.click(team, card)
    given = await until(lambda: next((call.results for call in bench.models.calls if call.results), None), pause=0.005)
    now = time.time()
    assert fact in given[0], given[0]
    await verdict
    return now - click.at, now - times["called"]


async def measure():
    for platform in PLATFORMS:
        async with rig(0, platform, config="discord_message_content = true\n") as bench:
            team = await bench.platform.new_team()
            channel = await fill(team)
            cold, _ = await timed(bench, team, channel, *COLD)
            _, warm = await timed(bench, team, channel, *WARM)
            assert "ratelimited" not in bench.moot.logs and "status 429" not in bench.moot.logs
        yield Figure(f"A cold search of the history, {platform}", cold, ROUND_TRIP, "s", at_most=100)
        yield Figure(f"A warm one, {platform}", warm, ROUND_TRIP, "s", at_most=10)
