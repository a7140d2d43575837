"""The half of a publisher that is the same on every platform: which posts there are."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from bot.views.card import card
from bot.views.posts import Post
from bot.views.thread import thread
from bot.views.words import words_for
from engine.record.state import Debate
from engine.text.parts import link, part
from engine.text.plain import clip
from jobs.service import CARD, Blocked, Item, Page, Service


class ChatPublisher(ABC):
    def __init__(self, service: Service) -> None:
        self._service = service

    @abstractmethod
    def pages(self, post: Post) -> list[Page]: ...

    def items(self, debate: Debate, link: str) -> list[Item]:
        entries = [
            Item(each.key, partial(self._render, each.post), each.live, each.user) for each in thread(debate, link)
        ]
        return [Item(CARD, partial(self._render, partial(self._card, debate)), live=True), *entries]

    def alert(self, debate: Debate, blocked: Blocked) -> Item:
        asker = debate.opened.asker
        say = words_for(asker, otherwise=debate.language)
        stuck = say.spans("direct.stuck", debate=link(clip(debate.question, 150), ""))
        post = Post([part("text", stuck), part("text", say(blocked.key, **blocked.values))])
        return Item(f"alert:{blocked.key}", partial(self.pages, post), user=asker.id, urgent=True)

    def _render(self, post: Callable[[], Post]) -> list[Page]:
        return self.pages(post())

    def _card(self, debate: Debate) -> Post:
        return card(debate, self._service.speakers.offer_for)
