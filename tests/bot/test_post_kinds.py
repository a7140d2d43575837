"""A new kind of post needs an event and a row. It is then shown everywhere, and erasure covers it unasked."""

from typing import Literal

import pytest

from bot.views import post_kinds
from bot.views.exports import export
from bot.views.post_kinds import POST_KINDS, PostKind
from bot.views.thread import thread
from engine.record import events as ev
from engine.record.contributions import contributions
from engine.record.erasure import Erasure, erased
from engine.record.options import Person
from engine.text.parts import part

ANA = Person(id="ana")
BO = Person(id="bo")


class Pinned(ev.Event):
    type: Literal["pinned"] = "pinned"
    by: Person
    text: str


@pytest.fixture
async def debate(chamber):
    return await chamber.hold("quick")


def pins(debate):
    return [each.text for each in debate.all(Pinned)]


def test_no_event_has_two_rows():
    assert len({kind.event for kind in POST_KINDS}) == len(POST_KINDS)


async def test_a_row_puts_an_event_in_the_thread_and_the_exports_unless_it_says_nothing(debate, monkeypatch):
    before = [entry.key for entry in thread(debate) if not entry.reader]
    debate.apply(Pinned(key="pin", by=ANA, text="Mind the gap"))
    debate.apply(Pinned(by=ANA, text=""))
    assert [entry.key for entry in thread(debate) if not entry.reader] == before

    row = PostKind(Pinned, lambda _, pinned: [part("text", pinned.text)] if pinned.text else [])
    monkeypatch.setitem(post_kinds._BY_EVENT, Pinned, row)
    posts = {entry.key: entry.post() for entry in thread(debate) if not entry.reader}
    assert list(posts) == [*before, "pin"] and posts["pin"].parts[0].text == "Mind the gap"
    for name in ("markdown", "html", "madr"):
        assert export(debate, name).data.count(b"Mind the gap") == 1


@pytest.mark.parametrize("closed", [False, True])
async def test_an_event_that_erasure_does_not_know_goes_with_any_words_before_it(debate, closed):
    debate.apply(Pinned(by=ANA, text="Before"))
    debate.apply(ev.VoteCast(key="vote", ballot="decision", voter=BO, choice="0", reason="A secret"))
    debate.apply(Pinned(by=ANA, text="bo said: A secret"))
    if closed:
        debate.apply(ev.VoteClosed())
    assert pins(erased(debate, Erasure(said=["vote"]))) == ["Before"]
    assert pins(erased(debate, Erasure(origins=["debate:other"]))) == []


async def test_its_author_can_withdraw_an_event_that_erasure_does_not_know(debate):
    debate.apply(Pinned(by=BO, text="A secret"))
    assert contributions(debate, ANA, {}) == []
    (said,) = contributions(debate, BO, {})
    assert said.text == "A secret" and pins(erased(debate, Erasure(said=said.keys))) == []
