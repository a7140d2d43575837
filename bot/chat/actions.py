"""What each button, menu and form of a debate does."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from bot.views import exports, forms
from bot.views.evidence import ledger
from bot.views.posts import Button, Post, Reply, Values, first
from bot.views.votes import labels
from engine.record import ballots
from engine.record import events as ev
from engine.record.state import Debate
from engine.text.parts import link, moment, part
from engine.text.words import Refusal
from jobs.service import voting
from jobs.service.actor import Actor
from jobs.service.debates import Service
from jobs.service.options import duration
from jobs.storage.store import WrongPhase

LEDGER_PAGE = 30


@dataclass(frozen=True)
class Click:
    """`values` is None for a click, and holds the fields once the form that it opened comes back."""

    service: Service
    actor: Actor
    debate: Debate
    argument: str
    values: Values | None

    def told(self, key: str, **values: object) -> Post:
        return Post([part("text", self.actor.say.spans(key, **values))])

    def only_during(self, event: type[ev.Happening]) -> None:
        """Refuses before a form is filled in, not after."""
        if self.debate.phase not in event.during:
            raise WrongPhase(self.debate)


Action = Callable[[Click], Awaitable[Reply]]
ACTIONS: dict[str, Action] = {}


def action(handler: Action) -> Action:
    ACTIONS[handler.__name__] = handler
    return handler


@action
async def mode(click: Click) -> None:
    await click.service.runtime.start(click.debate, click.argument)


@action
async def context(click: Click) -> Reply:
    click.only_during(ev.PersonSpoke)
    if click.values is None:
        return forms.context(click.actor.say, click.debate)
    kind: ev.ContextKind = "constraint" if first(click.values, "kind") == "constraint" else "fact"
    await click.service.add_context(click.actor, click.debate, first(click.values, "text"), kind)
    return click.told("told.late_context" if click.debate.phase in ev.ENDED else "told.context")


@action
async def result(click: Click) -> Reply:
    if click.values is None:
        return forms.result(click.actor.say, click.debate)
    text, claim = first(click.values, "text"), first(click.values, "claim")
    await click.service.add_context(click.actor, click.debate, text, "result", claim)
    return click.told("told.result")


@action
async def follow(click: Click) -> Reply:
    await click.service.follow(click.actor, click.debate)
    return click.told("told.following")


@action
async def cancel(click: Click) -> None:
    await click.service.steer(click.actor, click.debate, ev.Cancelled(by=click.actor.person))


@action
async def hasten(click: Click) -> None:
    await click.service.steer(click.actor, click.debate, ev.Hastened(key="hastened"))


@action
async def wrap_up(click: Click) -> Reply:
    await click.service.wrap_up(click.actor, click.debate)
    return click.told("told.wrapping_up")


@action
async def retry(click: Click) -> None:
    chair = click.debate.plan.lineup.models[int(click.argument)].name if click.argument else ""
    await click.service.retry(click.debate, chair)


@action
async def answer(click: Click) -> Reply:
    asked = click.service.question_for(click.actor, click.debate, click.argument)
    if click.values is None:
        return forms.answer(click.actor.say, click.debate, asked)
    given = click.values.get("answer") or [""]
    values = given if asked.form == "text" else [asked.options[int(index)] for index in given]
    await click.service.answer(click.actor, click.debate, asked.key, values)
    return None


@action
async def pick(click: Click) -> Reply:
    key, _, index = click.argument.rpartition(":")
    return await answer(replace(click, argument=key, values={"answer": [index]}))


@action
async def skip(click: Click) -> None:
    await click.service.answer(click.actor, click.debate, click.argument, [])


@action
async def prompt(click: Click) -> Reply:
    return Post([part("code", click.service.question_for(click.actor, click.debate, click.argument).paste)])


@action
async def vote(click: Click) -> Reply:
    ballot_id, _, choice = click.argument.partition(":")
    return await ballot(replace(click, argument=ballot_id, values={"choice": [choice]}))


@action
async def ballot(click: Click) -> Reply:
    click.only_during(ev.VoteCast)
    paper = voting.ballot_of(click.debate, click.argument)
    if click.values is None:
        return forms.ballot(click.actor.say, click.debate, paper)
    choice = first(click.values, "choice")
    await voting.vote(click.service, click.actor, click.debate, paper.id, choice, first(click.values, "reason"))
    return click.told("told.voted", choice=labels(click.actor.say, paper)[choice])


@action
async def close(click: Click) -> None:
    await voting.close(click.service, click.actor, click.debate)


@action
async def extend(click: Click) -> Reply:
    click.service.require_owner(click.actor, click.debate)
    click.only_during(ev.Extended)
    if click.values is None:
        return forms.text(click.actor.say, click.debate, "extend")
    await voting.extend(click.service, click.actor, click.debate, duration(first(click.values, "text")))
    return click.told("told.extended", when=moment(click.debate.deadline))


@action
async def settle(click: Click) -> Reply:
    click.service.require_owner(click.actor, click.debate)
    if click.values is None:
        outcome = ballots.outcome(click.debate)
        return forms.settle(click.actor.say, click.debate, undecided=not (outcome and outcome.choice))
    await voting.settle(
        click.service, click.actor, click.debate, first(click.values, "choice"), first(click.values, "text")
    )
    return None


@action
async def ask(click: Click) -> Reply:
    if click.values is None:
        return forms.text(click.actor.say, click.debate, "ask")
    await click.service.ask_follow_up(click.actor, click.debate, first(click.values, "text"))
    return click.told("told.asked")


@action
async def reopen(click: Click) -> Reply:
    if click.values is None:
        return forms.text(click.actor.say, click.debate, "reopen")
    child = await click.service.reopen(click.actor, click.debate, first(click.values, "text"))
    return click.told("told.reopened", debate=link(child.id, await click.service.runtime.link(child)))


@action
async def deepen(click: Click) -> Reply:
    """However many press the button, there is one full debate."""
    once = replace(click.actor, request=f"deepen:{click.debate.id}")
    return await reopen(replace(click, actor=once, values={}))


@action
async def reaffirm(click: Click) -> None:
    person = click.actor.person
    await click.service.runtime.append(click.debate, ev.Reaffirmed(key=f"holds:{person.id}", by=person))


@action
async def evidence(click: Click) -> Reply:
    parts, start = ledger(click.debate, click.actor.say), int(click.argument or 0)
    end = start + LEDGER_PAGE
    more = [Button(click.actor.say("button.more"), f"evidence:{click.debate.id}:{end}")] if end < len(parts) else []
    return Post(parts[start:end], more)


@action
async def export(click: Click) -> Reply:
    return exports.export(click.debate, click.argument)


@action
async def delete(click: Click) -> Reply:
    await click.service.delete(click.actor, click.debate)
    return click.told("told.deleted")


async def perform(service: Service, actor: Actor, typed: str, values: Values | None = None) -> Reply:
    name, debate_id, argument = [*typed.split(":", 2), "", ""][:3]
    if name not in ACTIONS:
        raise Refusal("refusal.old_button")
    return await ACTIONS[name](Click(service, actor, await service.get(actor, debate_id), argument, values))
