"""Defines a click, and the decorators that register a handler for a verb."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.chat.messages import Readers
from bot.views.actions import Action, Verb
from bot.views.posts import Post, Reply, Values, first
from bot.views.words import words_for
from engine.record.options import Person
from engine.record.state import Debate
from engine.text.parts import part
from engine.text.words import Words
from jobs.service import Actor, Attachment, Download, Service


@dataclass(frozen=True)
class Click:
    """A click or a submitted form. `values` is None for a click, and holds the fields of a form."""

    service: Service
    download: Download
    readers: Readers
    actor: Actor
    action: Action
    values: Values | None

    @property
    def say(self) -> Words:
        return words_for(self.actor.person)

    def field(self, name: str) -> str:
        return first(self.values or {}, name)

    def person(self, name: str) -> Person | None:
        return next(iter(self.people(name)), None)

    def people(self, name: str) -> list[Person]:
        picked = (self.values or {}).get(name, [])
        return [Person(id=id_, name=shown) for id_, shown in zip(picked[::2], picked[1::2], strict=True)]

    def files(self, name: str) -> list[Attachment]:
        return [Attachment.model_validate_json(each) for each in (self.values or {}).get(name, ())]

    def told(self, key: str, **values: object) -> Post:
        """Builds a private reply from a key in the words."""
        return Post([part("text", self.say.spans(key, **values))])


Handler = Callable[[Click], Awaitable[Reply]]
DebateHandler = Callable[[Click, Debate], Awaitable[Reply]]
HANDLERS: dict[Verb, Handler] = {}


def on(verb: Verb) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS[verb] = handler
        return handler

    return register


def on_debate(verb: Verb) -> Callable[[DebateHandler], Handler]:
    """Registers a handler for a verb whose target is a debate. The handler is given that debate."""

    def register(handler: DebateHandler) -> Handler:
        async def with_debate(click: Click) -> Reply:
            return await handler(click, await click.service.debates.get(click.actor, click.action.target))

        return on(verb)(with_debate)

    return register
