"""A debate's posts in order: for the chat thread, for the terminal and for the exports.

What each kind of event is posted as stands in `post_kinds.py`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from bot.views.card import QUESTION_SHOWN
from bot.views.direct import Direct, direct_post, last_awaited_vote
from bot.views.outcome import challenge_post, challengers
from bot.views.post_kinds import kind_of
from bot.views.posts import Post, with_controls
from bot.views.votes import ballot_parts, ballot_post
from engine.record import events as ev
from engine.record.options import Person
from engine.record.state import Debate
from engine.text.parts import Part, prose
from engine.text.words import Refusal


@dataclass(frozen=True)
class Entry:
    """One post to deliver, which is rendered only when it is needed."""

    key: str  # stored with the post, so that it is made once
    post: Callable[[], Post]
    live: bool = False  # it is edited as the debate changes
    reader: Person | None = None  # makes it a direct message


def thread(debate: Debate, url: str = "") -> Iterator[Entry]:
    """Lists all that a debate posts in chat besides its card. Direct messages link to the card at `url`."""
    if len(debate.question) > QUESTION_SHOWN:
        yield Entry("question", lambda: Post(prose("text", debate.question)), live=bool(debate.all(ev.Reworded)))
    for event in debate.events:
        kind = kind_of(event)
        if kind.in_thread(debate, event):
            yield Entry(event.key, partial(_post, debate, event), kind.live(debate, event))
        for ballot in kind.ballots(debate, event):
            yield Entry(f"ballot:{ballot.id}", partial(ballot_post, debate, ballot), live=True)
    for later in challengers(debate):
        yield Entry(f"challenge:{later}", partial(challenge_post, debate, later), live=True)
    for message in direct_messages(debate):
        yield Entry(message.key, partial(direct_post, debate, message, url), reader=message.person)


def direct_messages(debate: Debate) -> Iterator[Direct]:
    """Lists the debate's direct messages, without any that what happened since has made untrue."""
    all_voted = last_awaited_vote(debate)
    for event in debate.events[debate.opened.migrated :]:  # nobody is written to about a migrated past
        yield from kind_of(event).direct(debate, event)
        if event is all_voted:
            yield Direct("all_voted", debate.opened.asker, "direct.all_voted")


def story(debate: Debate) -> list[Part]:
    """Writes out the whole debate, for `moot show` and the Markdown export."""
    parts = []
    for event in debate.events:
        kind = kind_of(event)
        parts += (kind.whole or kind.parts)(debate, event)
        parts += ballots_after(debate, event)
    return parts


def ballots_after(debate: Debate, event: ev.Event) -> list[Part]:
    """Writes out the ballots that the event opened."""
    return [each for ballot in kind_of(event).ballots(debate, event) for each in ballot_parts(debate, ballot)]


def other_posts(debate: Debate) -> list[Part]:
    """Writes out the posts that the HTML report and the decision record have no section of their own for."""
    parts = []
    for event in debate.events:
        kind = kind_of(event)
        if kind.in_reports:
            parts += (kind.whole or kind.parts)(debate, event)
    return parts


def details(debate: Debate, key: str) -> Post:
    """Makes the post that the Details button shows for the event with this key."""
    event = debate.find(ev.Event, key)
    parts = kind_of(event).details(debate, event) if event else []
    if not (event and parts):
        raise Refusal("refusal.old_button")
    return Post(parts, kind_of(event).detail_buttons(debate, event))


def _post(debate: Debate, event: ev.Event) -> Post:
    kind = kind_of(event)
    parts = kind.parts(debate, event)
    buttons = kind.buttons(debate, event)
    post = with_controls(debate, parts, buttons, kind.menu(debate, event))
    return replace(post, chart=event.verdict.chart) if isinstance(event, ev.Ruled) else post
