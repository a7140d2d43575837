"""`/moot`: everything that is not starting a debate."""

import re
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence

from bot.views.card import mode_line, progress
from bot.views.posts import Button, Post, plain
from engine.modes import all_modes
from engine.record import ballots
from engine.record.events import Lineup
from engine.record.state import Debate
from engine.text.parts import Part, Span, bold, inline, link, part
from engine.text.plain import clean, clip, fold
from engine.text.words import Refusal, Words
from jobs.service import workspaces
from jobs.service.actor import Actor
from jobs.service.debates import Service
from jobs.service.options import OPTIONS
from jobs.storage.effects import periods

ChannelName = Callable[[str], Awaitable[str]]
SUBCOMMANDS = {"list": "", "search": "words", "usage": "month", "delete": "id", "suggest": "switch", "help": ""}
"""Each with the name of its argument."""


def help_post(say: Words, lineup: Lineup, searching: bool) -> Post:
    parts = [part("text", inline(say("help.lead"))), part("heading", say("form.mode"))]
    parts += [
        part("bullet", bold(mode.name), f": {mode_line(say, mode, lineup, searching)}") for mode in all_modes().values()
    ]
    parts.append(part("heading", say("help.options")))
    parts += [part("bullet", Span(text=f"--{name}", style="code"), f" {say(f'option.{name}')}") for name in OPTIONS]
    parts.append(part("heading", "/moot"))
    return Post(
        parts + [part("bullet", Span(text=name, style="code"), f" {say(f'subcommand.{name}')}") for name in SUBCOMMANDS]
    )


async def listed(service: Service, say: Words, debates: Sequence[Debate]) -> list[Part]:
    parts = []
    for debate in debates:
        outcome, verdict = ballots.outcome(debate), debate.verdict
        state = say(f"status.{debate.phase}")
        if outcome and outcome.label:
            state = f"{state}: {outcome.label}"
        elif verdict and verdict.choice:
            state = f"{state} ({say('vote.recommended')}: {verdict.choice})"
        elif debate.phase == "running":
            state = progress(debate, say).text
        title = link(clip(debate.question, 120), await service.runtime.link(debate))
        parts.append(part("bullet", title, f" · {state} · {periods(debate.opened.at)[0]} · {debate.id}"))
    return parts or [part("note", say("list.nothing"))]


async def agenda(service: Service, actor: Actor) -> Post:
    say, finder = actor.say, service.finder
    parts = [part("heading", say("list.my_vote")), *await listed(service, say, await finder.awaiting_vote(actor))]
    return Post(
        [
            *parts,
            part("heading", say("list.running")),
            *await listed(service, say, await finder.newest(actor, "running")),
        ]
    )


async def search(service: Service, actor: Actor, words: str) -> Post:
    if not (words := clip(clean(words), 300)):
        raise Refusal("refusal.no_words")
    found = await service.finder.search(actor, words)
    return Post([part("heading", actor.say("list.found", words=words)), *await listed(service, actor.say, found)])


async def usage(service: Service, actor: Actor, month: str, channel_name: ChannelName) -> Post:
    """Channels that the reader cannot see are added up without their names."""
    say, month = actor.say, month.strip() or periods(time.time())[1]
    if not (typed := re.fullmatch(r"(\d{4})\D(0?[1-9]|1[0-2])", month)):
        raise Refusal("refusal.month", value=clip(month, 20))
    month = f"{typed[1]}-{int(typed[2]):02}"
    rows: dict[str, Counter[str]] = {}
    for channel, counts in (await workspaces.usage(service.runtime, actor.workspace, month)).items():
        name = await channel_name(channel) if await actor.sees(channel) else say("usage.elsewhere")
        rows[name] = rows.get(name, Counter()) + counts
    total = sum(rows.values(), Counter[str]())
    parts = [part("heading", say("usage.title", month=month))]
    for name, counts in [*sorted(rows.items(), key=lambda row: -row[1]["tokens"]), (say("formal.total"), total)]:
        figures = {unit: f"{counts[unit]:,}" for unit in ("debates", "calls", "tokens")}
        parts.append(
            part("bullet", bold(name), ": ", say("usage.row", cost=f"{counts['microdollars'] / 1e6:,.2f}", **figures))
        )
    return Post(parts + ([part("note", say("usage.unpriced", count=total["unpriced"]))] if total["unpriced"] else []))


async def confirm_deletion(service: Service, actor: Actor, debate_id: str) -> Post:
    debate = await service.look_up(actor, debate_id)
    service.require_owner(actor, debate)
    question = actor.say("list.delete", question=clip(debate.question, 150))
    return Post([part("text", question)], [Button(actor.say("button.delete"), f"delete:{debate.id}")])


async def suggest(service: Service, actor: Actor, switch: str) -> Post:
    if service.policy.admins and not service.is_admin(actor):
        raise Refusal("refusal.not_admin")
    if (switch := fold(switch)) not in ("on", "off"):
        raise Refusal("refusal.choice", choices="on, off")
    await workspaces.set_suggestions(service.runtime, actor, switch == "on")
    return plain(actor.say(f"told.suggest_{switch}"))
