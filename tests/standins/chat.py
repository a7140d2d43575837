"""What the stand-ins for Slack and Discord share, so that one suite of scenarios can drive both."""

import asyncio
import json
import random
import re
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

from tests.standins.loopback import Server, until


@dataclass(eq=False)
class Message:
    id: str
    channel: str
    raw: dict
    text: str = ""
    buttons: dict = field(default_factory=dict)  # label to what the platform needs to press it, menus included
    files: dict = field(default_factory=dict)  # those that a reader sees
    pictures: list = field(default_factory=list)  # the alt text and the data of each
    thread: str = ""
    author: str = "bot"
    reactions: set = field(default_factory=set)  # the bot's
    selected: dict = field(default_factory=dict)  # what each person's app shows in its select, until it is edited
    at: float = field(default_factory=time.time)


def id_of(card):
    """The debate's id, which its Details button holds. Earlier releases printed it on the card."""
    return re.search(r"(?:details:|· )([0-9a-f]{10})\b", f"{card.buttons} {card.text}")[1]


def word_count(text):
    return sum(any(map(str.isalnum, each)) for each in text.split())


def says(message, text):
    """The passing line that a file is being read counts only for a test that asks for it."""
    return text in message.text and (text.startswith("Reading") or not message.text.startswith("Reading "))


@dataclass(eq=False)
class Request:
    """One command, click or submitted form, and what its sender alone got back."""

    user: str
    channel: str
    message: Message = None
    at: float = field(default_factory=time.time)
    acknowledged_after: float = None
    replies: list = field(default_factory=list)
    form: dict = None
    files: dict = field(default_factory=dict)

    @property
    def text(self):
        return "\n".join(each.text for each in self.replies)

    async def told(self, text=""):
        def found():
            return next((each for each in self.replies if says(each, text)), None)

        return await until(found, explain=lambda: self.replies)

    async def file(self):
        return next(iter((await until(lambda: self.files, explain=lambda: self.replies)).items()))


class Refused(Exception):
    """What the real service would refuse."""


@dataclass(eq=False)
class Hold:
    """Keeps one post waiting until `gate` is set: its "request" before it lands, or its "answer" afterwards."""

    what: str
    text: str
    reached: bool = False
    gate: asyncio.Event = field(default_factory=asyncio.Event)


class Platform(Server):
    def __init__(self):
        self.messages, self.teams, self.requests = defaultdict(list), {}, {}
        self.violations = []  # limits broken, and pings
        self.faults = []  # each takes a post, and returns "lose the answer", "429", "500", "refuse" or None
        self.on_post = lambda message: None
        self.holds = []
        self.file_pauses = []  # seconds before each piece of a file, as on a slow line
        self._buckets = {}

    async def send_file(self, request, data, headers=None):
        response = web.StreamResponse(headers=headers)
        response.content_length = len(data)
        await response.prepare(request)
        pauses = self.file_pauses or [0]
        size = len(data) // len(pauses) + 1
        with suppress(ConnectionError):  # the reader has given up
            for number, pause in enumerate(pauses):
                await asyncio.sleep(pause)
                await response.write(data[number * size : (number + 1) * size])
        return response

    def fail_once(self, how, when=lambda message: True):
        def fault(message):
            if when(message):
                self.faults.remove(fault)
                return how

        self.faults.append(fault)

    def hold(self, what, text):
        """Holds the next post that has this text."""
        self.holds.append(hold := Hold(what, text))
        return hold

    async def wait_if_held(self, what, body):
        for hold in self.holds:
            if hold.what == what and hold.text in json.dumps(body, ensure_ascii=False):
                self.holds.remove(hold)
                hold.reached = True
                await hold.gate.wait()
                return

    def fail_at_random(self, seed, rate):
        draws = random.Random(seed)
        self.faults.append(lambda _: draws.choice(["lose the answer", "429", "500"]) if draws.random() < rate else None)

    def fault_for(self, message):
        return next(filter(None, (fault(message) for fault in list(self.faults))), None)

    def over_rate(self, key, per_second, burst):
        tokens, at = self._buckets.get(key, (burst, time.monotonic()))
        tokens = min(burst, tokens + (time.monotonic() - at) * per_second)
        self._buckets[key] = (tokens - (tokens >= 1), time.monotonic())
        return tokens < 1

    def require(self, holds, what):
        if not holds:
            self.violations.append(what)
            raise Refused(what)

    def store(self, message):
        self.messages[message.channel].append(message)
        self.on_post(message)

    def find(self, channel, message_id):
        return next((each for each in self.messages[channel] if each.id == message_id), None)


class Team:
    """One workspace or server, as its people use it. `channel` is where they are unless they say otherwise."""

    def cards(self, channel=None):
        posted = self.platform.messages[channel or self.channel]
        return [
            each
            for each in posted
            if each.author == "bot" and not each.thread and ("Asked by" in each.text or "질문자" in each.text)
        ]

    async def ask(self, user, question, channel=None, **options):
        """Types /debate, and returns the channel message."""
        before = len(self.cards(channel))
        request = await self.debate(user, question, channel, **options)
        return (await until(lambda: self.cards(channel)[before:], explain=lambda: request.replies))[0]

    async def sees(self, card, text, seconds=90):
        """The first reply in the card's thread that has this text."""

        def found():
            return next((each for each in self.thread(card) if text in each.text), None)

        return await until(found, seconds, lambda: self.transcript(card))

    async def shows(self, message, text):
        await until(lambda: text in message.text, explain=lambda: message.text)

    async def tell(self, user, card, text, files=None):
        """Replies in the card's thread, and waits for the sign that it was taken in."""
        message, _ = await self.say(user, text, files, under=card)
        await until(lambda: message.reactions == {"👀"}, explain=lambda: text)
        return message

    async def told_privately(self, request, text):
        """After a message: where only its writer sees it, or in a direct message."""

        def found():
            in_place = request.replies if self.platform.name == "slack" else []
            return next((each for each in [*in_place, *self.direct(request.user)] if text in each.text), None)

        return await until(found, explain=lambda: (request.replies, self.direct(request.user)))

    async def click(self, user, message, label):
        def button():
            return next((how for shown, how in message.buttons.items() if shown.startswith(label)), None)

        return await self.press(
            user, message, await until(button, explain=lambda: (message.text, list(message.buttons)))
        )

    async def is_new_choice(self, user, message, value):
        """Choosing what a select shows already sends nothing. A person takes a moment, in which it may be cleared."""
        deadline = time.monotonic() + 20
        await until(lambda: message.selected.get(user) != value or time.monotonic() > deadline)
        is_new = message.selected.get(user) != value
        message.selected[user] = value
        return is_new

    async def fill(self, user, message, label, **values):
        """Clicks, and submits the form that opens."""
        return await self.submit(await self.click(user, message, label), **values)

    async def ballot(self, card):
        """The post with the decision's buttons, wherever the debate is held."""
        vote = f"vote:{id_of(card)}:decision:"

        def found():
            posts = [*self.thread(card), *self.platform.messages[card.channel]]
            return next((each for each in reversed(posts) if vote in str(each.buttons)), None)

        return await until(found, explain=lambda: self.transcript(card))

    async def vote(self, user, card, choice):
        return await self.click(user, await self.ballot(card), choice)

    async def details(self, user, message):
        return await (await self.click(user, message, "Details")).told()

    async def close_vote(self, user, message):
        """Clicks on the ballot, or on that of this card, and confirms."""
        if "Asked by" in message.text:
            message = await self.ballot(message)
        return await self.click(user, await self.asked_to_close(user, message), "Close it now")

    async def asked_to_close(self, user, ballot):
        """Clicks Close the vote, and again for as long as a comment or reply is being weighed."""
        while "is being weighed" in (told := await (await self.click(user, ballot, "Close the vote")).told()).text:
            await asyncio.sleep(0.3)
        assert "Close the vote now?" in told.text, told.text
        return told

    def outside_the_menu(self, message):
        return [label for label, how in message.buttons.items() if not {"values", "selected_option"} & set(how)]

    def controls(self, message):
        """How many buttons and menus it shows."""

        def count(node):
            if isinstance(node, list):
                return sum(map(count, node))
            if isinstance(node, dict):
                return ("action_id" in node or "custom_id" in node) + count(list(node.values()))
            return 0

        return count(message.raw)

    def headings(self, card):
        return [each.text.splitlines()[0] for each in self.thread(card) if each.author == "bot"]

    def transcript(self, card):
        shown = [
            f"{each.text}\n{' '.join(f'[{label}]' for label in each.buttons)}".strip()
            for each in [card, *self.thread(card)]
        ]
        return "\n\n--------\n".join(shown)
