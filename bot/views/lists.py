"""The answers to `/moot` and to the commands that read the record: help, lists, search and usage."""

from collections import Counter
from collections.abc import Iterable, Mapping

from bot.views.actions import Action, Verb
from bot.views.card import progress
from bot.views.dates import day_of
from bot.views.modes import mode_line, mode_title
from bot.views.posts import Button, Post
from engine.modes import all_modes
from engine.record.decision import standing
from engine.record.state import Debate
from engine.text.parts import Part, Span, bold, inline, link, part
from engine.text.plain import clip
from engine.text.words import Words
from jobs.service import OPTIONS, Found, MonthOfUsage, Offer, Unreadable


def help_post(say: Words, offer: Offer, subcommands: Iterable[str]) -> Post:
    parts = [part("text", inline(say("help.lead"))), part("heading", say("form.mode"))]
    for mode in all_modes().values():
        parts.append(part("bullet", bold(mode_title(say, mode)), f": {mode_line(say, mode, offer)}"))
    parts.append(part("heading", say("help.options")))
    for name in OPTIONS:
        parts.append(part("bullet", Span(text=f"--{name}", style="code"), " " + say(f"option.{name}")))
    parts.append(part("heading", "/moot"))
    for name in subcommands:
        parts.append(part("bullet", Span(text=name, style="code"), " " + say(f"subcommand.{name}")))
    return Post(parts)


def debate_list(say: Words, found: Found) -> list[Part]:
    parts = []
    for debate, url in found.listed:
        title = link(clip(debate.question, 120), url)
        parts.append(part("bullet", title, f" · {_state(say, debate)} · {day_of(debate.opened.at)} · {debate.id}"))
    for unreadable in found.unreadable:
        parts.append(part("note", unreadable.told(say)))
    if found.incomplete:
        parts.append(part("note", say("list.incomplete")))
    return parts or [part("note", say("list.nothing"))]


def _state(say: Words, debate: Debate) -> str:
    status = say(f"status.{debate.phase}")
    if stands := standing(debate, say):
        return f"{status}: {stands}"
    if debate.verdict and debate.verdict.choice:
        return f"{status} ({say('vote.recommended')}: {debate.verdict.choice})"
    if debate.phase == "running":
        return progress(debate, say).text
    return status


def agenda(say: Words, awaiting_vote: Found, running: Found) -> Post:
    return Post(
        [
            part("heading", say("list.my_vote")),
            *debate_list(say, awaiting_vote),
            part("heading", say("list.running")),
            *debate_list(say, running),
        ]
    )


def search_results(say: Words, found: Found) -> Post:
    return Post([part("heading", say("list.found", words=found.words)), *debate_list(say, found)])


def usage_report(say: Words, usage: MonthOfUsage, channel_names: Mapping[str, str]) -> Post:
    rows: dict[str, Counter[str]] = {}
    for channel, counts in usage.by_channel.items():
        rows.setdefault(channel_names[channel], Counter()).update(counts)
    if usage.out_of_sight:
        rows[say("usage.elsewhere")] = usage.out_of_sight

    parts = [part("heading", say("usage.title", month=usage.month))]
    for name, counts in sorted(rows.items(), key=lambda row: -row[1]["tokens"]):
        parts.append(_usage_row(say, name, counts))
    parts.append(_usage_row(say, say("formal.total"), usage.total))
    if unpriced := usage.total["unpriced"]:
        parts.append(part("note", say("usage.unpriced", count=unpriced)))
    return Post(parts)


def _usage_row(say: Words, name: str, counts: Counter[str]) -> Part:
    figures = {unit: f"{counts[unit]:,}" for unit in ("debates", "calls", "tokens")}
    cost = f"{counts['microdollars'] / 1e6:,.2f}"
    return part("bullet", bold(name), ": ", say("usage.row", cost=cost, **figures))


def confirm_deletion(say: Words, debate: Debate | Unreadable) -> Post:
    if isinstance(debate, Unreadable):
        question = f"{debate.told(say)} {say('unreadable.delete')}"
    else:
        question = say("list.delete", question=clip(debate.question, 150))
    return Post([part("text", question)], [Button(say("button.delete"), Action(Verb.DELETE, debate.id))])
