"""The half of a publisher that is the same on every platform: which posts there are."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from bot.views.card import card
from bot.views.posts import Post
from bot.views.thread import thread
from engine.record.events import Lineup
from engine.record.state import Debate
from engine.text.parts import link, part
from engine.text.plain import clip
from engine.text.words import Refusal, Words
from jobs.delivery.publisher import CARD, Blocked, Item, Page
from jobs.runtime import Runtime


class ChatPublisher(ABC):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @abstractmethod
    def pages(self, post: Post) -> list[Page]: ...

    def items(self, debate: Debate, link: str) -> list[Item]:
        entries = [
            Item(each.key, partial(self._render, each.post), each.live, each.user) for each in thread(debate, link)
        ]
        return [Item(CARD, partial(self._render, partial(self._card, debate)), live=True), *entries]

    def alert(self, debate: Debate, blocked: Blocked) -> Item:
        asker = debate.opened.asker
        say = Words(asker.language) if asker.language else debate.say
        stuck = say.spans("direct.stuck", debate=link(clip(debate.question, 150), ""))
        post = Post([part("text", stuck), part("text", say(blocked.key, **blocked.values))])
        return Item(f"alert:{blocked.key}", partial(self.pages, post), user=asker.id)

    def _render(self, post: Callable[[], Post]) -> list[Page]:
        return self.pages(post())

    def _card(self, debate: Debate) -> Post:
        runtime = self._runtime
        try:
            lineup = debate.plan.lineup if debate.mode else runtime.roster.lineup(debate.opened, runtime.policy)
        except Refusal:  # this worker lacks a speaker that the asker named
            lineup = Lineup(models=[each.ref for each in runtime.roster.models])
        return card(debate, lineup, runtime.search is not None)
