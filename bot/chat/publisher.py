"""The part of a publisher that every platform shares: it lists a debate's posts, and the platform renders them."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import TypeVar

from bot.views.argument import argument_post
from bot.views.card import card
from bot.views.posts import Post
from bot.views.thread import thread
from bot.views.words import words_for
from engine.record.events import Opened
from engine.record.options import Person
from engine.record.state import Debate
from engine.text.parts import link, part
from engine.text.plain import clip
from jobs.service import ALERT, ARGUMENT, CARD, Blocked, Item, Offer, Page, Publisher, Throttled

T = TypeVar("T")
Offers = Callable[[Opened], Offer]
PATIENCE = 5  # seconds that a person is kept waiting for a rate limit


class ChatPublisher(Publisher, ABC):
    def __init__(self, offer_for: Offers) -> None:
        self._offer_for = offer_for

    @abstractmethod
    def pages(self, post: Post) -> list[Page]: ...

    def items(self, debate: Debate, link: str) -> list[Item]:
        """Lists the debate's channel message, thread replies and direct messages, for delivery."""
        items = [Item(CARD, partial(self._render, partial(self._card, debate)), live=True)]
        if debate.opened.settles:
            items.append(Item(ARGUMENT, partial(self._render, partial(argument_post, debate, link)), live=True))
        for entry in thread(debate, link):
            reader = entry.reader or Person(id="")
            pages = partial(self._render, entry.post)
            kept = cache(pages) if entry.live else pages  # it is checked for changes as soon as it has been posted
            items.append(Item(entry.key, kept, entry.live, reader.id, str(reader)))
        return items

    def alert(self, debate: Debate, blocked: Blocked) -> Item:
        """Builds the direct message that tells the asker why their debate cannot be posted."""
        asker = debate.opened.asker
        say = words_for(asker, otherwise=debate.language)
        lead = "direct.about" if blocked.key == "blocked.out_of_sight" else "direct.stuck"
        stuck = say.spans(lead, debate=link(clip(debate.question, 150), ""))
        post = Post([part("text", stuck), part("text", say(blocked.key, **blocked.values))])
        return Item(ALERT + blocked.key, partial(self.pages, post), user=asker.id, urgent=True)

    def _render(self, post: Callable[[], Post]) -> list[Page]:
        return self.pages(post())

    def _card(self, debate: Debate) -> Post:
        return card(debate, self._offer_for)


async def patiently(request: Callable[[], Awaitable[T]], seconds: float = PATIENCE) -> T:
    """Makes a request, and repeats it after each rate limit until it has waited `seconds` in all."""
    while True:
        try:
            return await request()
        except Throttled as throttled:
            wait = max(throttled.seconds, 1)
            if wait > seconds:
                raise
        seconds -= wait
        await asyncio.sleep(wait)
