"""Every chat feature, from what a person does to what they see of it, against one round trip to the platform.

Models answer at once. Each is timed once at its usual size, and once with ten times as many people and messages.
The figure is the slower of the two. A round trip is the least that anything can take: half for the
click to arrive, and half for the answer.

Discord's rate limits set two figures. Asking a person takes three requests, and Moot gives one server 15 of the bot's
50 a second, so twenty people take about three seconds. A thread's posts are deleted one after another, because
discord.py sends one request at a time where no header states a limit, and the stand-in states none for deleting.
The first take draws on a standing fact, so the platform is asked who can read the channel before the first prompt,
and again before each edit.
"""

import asyncio
import time

from tests.bench.rig import PLATFORMS, QUESTION, ROUND_TRIP, Figure, rig, side_by_side
from tests.bot.scenarios.steps import keep_for_the_workspace, written_to
from tests.bot.scenarios.test_private_answers import ASKED, OWN_WORDS, WORDING
from tests.deployment import ADMINS
from tests.engine.calls import wording
from tests.standins.chat import id_of
from tests.standins.loopback import until

ASKED_PEOPLE, VOTERS, MESSAGES = 2, 5, 15
ROUND_TRIPS = 4


class Stopwatch:
    def __init__(self):
        self.seconds = {}  # by feature, the slowest

    def note(self, name, seconds):
        self.seconds[name] = max(seconds, self.seconds.get(name, 0))

    async def time(self, name, act, seen):
        """Times `act` until `seen()` is true, and returns what that gave."""
        began = time.time()
        acting = asyncio.ensure_future(act)
        found = await until(seen, pause=0.004)
        self.note(name, time.time() - began)
        await acting
        return found

    async def answer(self, name, act, text=""):
        """Times a request to its private answer, and returns that."""
        request = await act
        told = await request.told(text)
        self.note(name, told.at - request.at)
        return told


def posts(team, card, text):
    return [each for each in team.thread(card) if text in each.text]


async def deciding(watch, bench, team, size):
    """The debate draws on a standing fact, so its readers are asked about before each prompt and post."""
    await keep_for_the_workspace(team, "We have four engineers.")
    (card,) = await watch.time(
        "The first `/debate` in a channel, to its buttons", team.debate("ana", QUESTION), team.cards
    )
    await asyncio.sleep(1)  # as a person reads it
    await watch.time(
        "Click to the first take",
        team.click("ana", card, "Quick"),
        lambda: "Recommend" in card.text or "First take" in card.text,
    )
    verdict, ballot = await team.sees(card, "Verdict"), await team.ballot(card)
    votes = await asyncio.gather(*(team.click(f"voter{n}", ballot, "REST") for n in range(VOTERS * size)))
    await asyncio.gather(*(each.told("Your vote") for each in votes))
    await watch.answer("Vote", team.click("bo", ballot, "REST"), "Your vote")
    await watch.answer("Details", team.click("cy", verdict, "Details"))
    for label in ("Report", "Decision record", "Data"):
        began = time.time()
        request = await team.click("bo", verdict, label)
        await until(lambda request=request: request.files, pause=0.004)
        watch.note("Export", time.time() - began)
    closing = team.click("ana", await team.asked_to_close("ana", ballot), "Close it now")
    await watch.time("Close, to the outcome", closing, lambda: posts(team, card, "Outcome: REST"))
    await written_to(team, "bo", "REST")
    asking = team.submit(await team.click("bo", verdict, "Ask"), text="And the cost?")
    await watch.time("Follow-up, to its answer", asking, lambda: posts(team, card, "And the cost?"))
    confirm = await (await team.moot("ana", "delete", id_of(card))).told("Delete “")
    deleting = team.click("ana", confirm, "Delete for good")
    await watch.time("Delete, until the posts are gone", deleting, lambda: not team.cards())


async def asking(watch, bench, team, size):
    bench.models.questions = [ASKED]
    bench.models.rule(wording, fields={"wording": WORDING})
    people = [f"asked{number}" for number in range(ASKED_PEOPLE * size)]
    opening = team.debate("ana", QUESTION, ask=" ".join(map(team.at, people)))
    (card,) = await watch.time("`/debate --ask` to its buttons", opening, team.cards)
    await asyncio.sleep(1)
    starting = team.click("ana", card, "Quick")
    await watch.time("Click, until all are asked", starting, lambda: all(map(team.direct, people)))
    sent = team.direct(people[0])
    answering = team.say(people[0], OWN_WORDS, channel=team.dm(people[0]))
    (shown,) = await watch.time("A private answer, to its wording", answering, lambda: sent[2:])
    await watch.answer("Sharing it", team.click(people[0], shown, "Share it unnamed"), "without your name")
    bench.models.questions = []


async def settling(watch, bench, team, size):
    opening, _ = await team.say("bo", "Ship on Friday.")
    for number in range(MESSAGES * size):
        await team.wrote(f"writer{number % (2 * size)}", f"Monday, for reason {number}.", time.time(), under=opening)
    began = time.time()
    _, request = await team.say("ana", f"{team.at('moot')} can you settle this", under=opening)
    consent = await request.told("this goes to")
    watch.note("Settle this, to the request for consent", consent.at - began)
    await watch.time("Consent, to the buttons", team.click("ana", consent, "Send and debate"), team.cards)


async def on(platform):
    async with rig(
        0, platform, config="discord_message_content = true\n", policy=ADMINS.removeprefix("[policy]")
    ) as bench:
        await bench.one_alone()  # each process has signed in
        watch = Stopwatch()
        for size in (1, 10):
            for story in (deciding, asking, settling):
                await story(watch, bench, await bench.platform.new_team(), size)
    for name, seconds in watch.seconds.items():
        yield Figure(f"{name}, {platform}", seconds, ROUND_TRIP, "s", at_most=ROUND_TRIPS)


async def measure():
    for figure in await side_by_side(*map(on, PLATFORMS)):
        yield figure
