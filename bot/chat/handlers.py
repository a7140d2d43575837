"""What each button, menu and form does."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.chat import asking
from bot.views import exports, forms
from bot.views.actions import Action, Verb
from bot.views.ledger import ledger
from bot.views.posts import Button, Post, Reply, Values, first
from bot.views.story import details
from bot.views.votes import labels
from bot.views.words import words_for
from engine.record import ballots
from engine.record import events as ev
from engine.record.state import Debate
from engine.text.parts import link, moment, part
from engine.text.words import Words
from jobs.service import Actor, Download, Proposal, Service, duration

LEDGER_PAGE = 30


@dataclass(frozen=True)
class Click:
    """`values` is None for a click, and holds the fields once the form that it opened comes back."""

    service: Service
    download: Download
    actor: Actor
    action: Action
    values: Values | None

    @property
    def say(self) -> Words:
        return words_for(self.actor.person)

    def field(self, name: str) -> str:
        return first(self.values or {}, name)

    def told(self, key: str, **values: object) -> Post:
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
    """For a verb whose target is a debate, which the handler is given."""

    def register(handler: DebateHandler) -> Handler:
        async def with_debate(click: Click) -> Reply:
            return await handler(click, await click.service.finder.get(click.actor, click.action.target))

        return on(verb)(with_debate)

    return register


@on(Verb.NEW)
async def new_debate(click: Click) -> Reply:
    if click.values is None:
        return asking.question_form(click.service, click.actor, click.action)
    proposal = Proposal(question=click.field("question"))
    proposal.options.mode = click.field("mode") or None
    return await asking.begin(click.service, click.actor, proposal)


@on(Verb.EDIT)
async def edit_draft(click: Click) -> Reply:
    drafts = click.service.drafts
    if click.values is None:
        proposal = await drafts.recall(click.actor, click.action.target)
        return asking.question_form(click.service, click.actor, click.action, proposal.question)
    await drafts.confirm(
        click.actor, click.action.target, click.download, question=click.field("question"), mode=click.field("mode")
    )
    return None


@on(Verb.CONFIRM)
async def confirm_draft(click: Click) -> None:
    await click.service.drafts.confirm(click.actor, click.action.target, click.download)


@on_debate(Verb.MODE)
async def choose_mode(click: Click, debate: Debate) -> None:
    await click.service.starting.start(debate, click.action.subject)


@on_debate(Verb.CONTEXT)
async def add_context(click: Click, debate: Debate) -> Reply:
    steering = click.service.steering
    steering.require_open_to_context(debate)
    if click.values is None:
        return forms.context(click.say, debate)
    kind: ev.ContextKind = "constraint" if click.field("kind") == "constraint" else "fact"
    return click.told(await steering.add_context(click.actor, debate, click.field("text"), kind))


@on_debate(Verb.RESULT)
async def report_result(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.result(click.say, debate)
    confirmation = await click.service.steering.add_context(
        click.actor, debate, click.field("text"), "result", click.field("claim")
    )
    return click.told(confirmation)


@on_debate(Verb.FOLLOW)
async def follow(click: Click, debate: Debate) -> Reply:
    await click.service.steering.follow(click.actor, debate)
    return click.told("told.following")


@on_debate(Verb.CANCEL)
async def cancel(click: Click, debate: Debate) -> None:
    await click.service.steering.cancel(click.actor, debate)


@on_debate(Verb.HASTEN)
async def hasten(click: Click, debate: Debate) -> None:
    await click.service.steering.hasten(click.actor, debate)


@on_debate(Verb.WRAP_UP)
async def wrap_up(click: Click, debate: Debate) -> Reply:
    await click.service.steering.wrap_up(click.actor, debate)
    return click.told("told.wrapping_up")


@on_debate(Verb.GO_ON)
async def go_on(click: Click, debate: Debate) -> None:
    await click.service.steering.go_on(click.actor, debate)


@on_debate(Verb.RETRY)
async def retry(click: Click, debate: Debate) -> None:
    index = click.action.subject
    chair = debate.plan.lineup.models[int(index)].name if index else ""
    await click.service.steering.retry(debate, chair)


@on_debate(Verb.AGAIN)
async def start_again(click: Click, debate: Debate) -> Reply:
    child = await click.service.starting.again(click.actor, debate)
    return click.told("told.again", debate=link(child.id, await click.service.finder.link(child)))


@on_debate(Verb.ANSWER)
async def answer(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.answer(click.say, debate, _question(click, debate))
    await _give_answer(click, debate, click.values.get("answer") or [""])
    return None


@on_debate(Verb.PICK)
async def pick(click: Click, debate: Debate) -> None:
    await _give_answer(click, debate, [click.action.choice])


@on_debate(Verb.SKIP)
async def skip(click: Click, debate: Debate) -> None:
    await click.service.steering.answer(click.actor, debate, click.action.subject, [])


@on_debate(Verb.PROMPT)
async def show_prompt(click: Click, debate: Debate) -> Reply:
    return Post([part("code", _question(click, debate).paste)])


def _question(click: Click, debate: Debate) -> ev.PersonAsked:
    return click.service.steering.question_for(click.actor, debate, click.action.subject)


async def _give_answer(click: Click, debate: Debate, given: list[str]) -> None:
    """`given` is a text, or the positions of options."""
    asked = _question(click, debate)
    values = given if asked.form == "text" else [asked.options[int(index)] for index in given]
    await click.service.steering.answer(click.actor, debate, asked.key, values)


@on_debate(Verb.VOTE)
async def vote(click: Click, debate: Debate) -> Reply:
    return await _cast_vote(click, debate, click.action.choice)


@on_debate(Verb.BALLOT)
async def fill_in_ballot(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.ballot(click.say, debate, click.service.voting.open_ballot(debate, click.action.subject))
    return await _cast_vote(click, debate, click.field("choice"), click.field("reason"))


async def _cast_vote(click: Click, debate: Debate, choice: str, reason: str = "") -> Post:
    ballot = click.service.voting.open_ballot(debate, click.action.subject)
    await click.service.voting.vote(click.actor, debate, ballot.id, choice, reason)
    return click.told("told.voted", choice=labels(click.say, ballot)[choice])


@on_debate(Verb.REVISE)
async def revise(click: Click, debate: Debate) -> Reply:
    await click.service.voting.revise(click.actor, debate)
    return click.told("told.revising")


@on_debate(Verb.CLOSE)
async def close_vote(click: Click, debate: Debate) -> None:
    await click.service.voting.close(click.actor, debate)


@on_debate(Verb.EXTEND)
async def extend_vote(click: Click, debate: Debate) -> Reply:
    click.service.voting.require_may_extend(click.actor, debate)
    if click.values is None:
        return forms.text(click.say, debate, Verb.EXTEND)
    await click.service.voting.extend(click.actor, debate, duration(click.field("text")))
    return click.told("told.extended", when=moment(debate.deadline))


@on_debate(Verb.SETTLE)
async def settle(click: Click, debate: Debate) -> Reply:
    click.service.voting.require_may_settle(click.actor, debate)
    if click.values is None:
        outcome = ballots.outcome(debate)
        return forms.settle(click.say, debate, undecided=not (outcome and outcome.choice))
    await click.service.voting.settle(click.actor, debate, click.field("choice"), click.field("text"))
    return None


@on_debate(Verb.ASK)
async def ask_follow_up(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.text(click.say, debate, Verb.ASK)
    await click.service.steering.ask_follow_up(click.actor, debate, click.field("text"))
    return click.told("told.asked")


@on_debate(Verb.REOPEN)
async def reopen(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.text(click.say, debate, Verb.REOPEN)
    return await _reopened(click, await click.service.starting.reopen(click.actor, debate, click.field("text")))


@on_debate(Verb.DEEPEN)
async def deepen(click: Click, debate: Debate) -> Reply:
    return await _reopened(click, await click.service.starting.deepen(click.actor, debate))


async def _reopened(click: Click, child: Debate) -> Post:
    return click.told("told.reopened", debate=link(child.id, await click.service.finder.link(child)))


@on_debate(Verb.REAFFIRM)
async def reaffirm(click: Click, debate: Debate) -> None:
    await click.service.steering.reaffirm(click.actor, debate)


@on_debate(Verb.DETAILS)
async def show_details(click: Click, debate: Debate) -> Reply:
    return Post(details(debate, click.action.subject))


@on_debate(Verb.EVIDENCE)
async def show_evidence(click: Click, debate: Debate) -> Reply:
    parts = ledger(debate, click.say)
    start = int(click.action.subject or 0)
    end = start + LEDGER_PAGE
    buttons = []
    if end < len(parts):
        buttons.append(Button(click.say("button.more"), Action(Verb.EVIDENCE, debate.id, str(end))))
    return Post(parts[start:end], buttons)


@on_debate(Verb.EXPORT)
async def export(click: Click, debate: Debate) -> Reply:
    return exports.export(debate, click.action.subject)


@on(Verb.DELETE)
async def delete(click: Click) -> Reply:
    await click.service.deleting.delete(click.actor, click.action.target)
    return click.told("told.deleted")
