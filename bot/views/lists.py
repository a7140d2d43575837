"""Lists of debates: what is under way, the log of decisions, and what a search found."""

from dataclasses import replace

from bot.views.action_plans import how_it_went, reason_parts, shortened
from bot.views.card import progress
from bot.views.posts import Post
from bot.views.votes import reasons
from engine.record import ballots
from engine.record.action_plans import team_reasons
from engine.record.decision import standing
from engine.record.state import Debate
from engine.text.dates import day_of
from engine.text.parts import Part, link, part
from engine.text.plain import clip
from engine.text.words import Words
from jobs.service import Found


def debate_list(say: Words, found: Found) -> list[Part]:
    parts = []
    for debate, url in found.listed:
        title = link(clip(debate.title, 120), url)
        parts.append(part("bullet", title, f" · {_state(say, debate)} · {day_of(debate.opened.at)} · {debate.id}"))
    for unreadable in found.unreadable:
        parts.append(part("note", unreadable.told(say)))
    if found.incomplete:
        parts.append(part("note", say("list.incomplete")))
    return parts or [part("note", say("list.nothing"))]


def _state(say: Words, debate: Debate) -> str:
    status = say(f"status.{debate.phase}")
    if debate.weak_model and debate.verdict:
        status = f"⚠ {say('list.weak')} · {status}"
    if stands := standing(debate, say):
        return f"{status}: {stands}"
    if debate.verdict and debate.verdict.choice:
        return f"{status} ({say('vote.recommended')}: {debate.verdict.choice})"
    if debate.phase == "running":
        return progress(debate, say).text
    return status


def agenda(say: Words, awaiting_vote: Found, running: Found, decided: Found) -> Post:
    return Post(
        [
            part("heading", say("list.my_vote")),
            *debate_list(say, awaiting_vote),
            part("heading", say("list.running")),
            *debate_list(say, running),
            part("heading", say("list.decided")),
            *debate_list(say, decided),
        ]
    )


def search_results(say: Words, found: Found) -> Post:
    heading = part("heading", say("list.found", words=found.words))
    return Post([heading, *doubts_about(say, found), *debate_list(say, found)])


def doubts_about(say: Words, found: Found) -> list[Part]:
    notes = {"list.by_words": found.by_words, "list.nearest": found.in_part}
    return [part("note", say(key)) for key, applies in notes.items() if applies]


def decisions(say: Words, found: Found) -> Post:
    """Answers "what did we decide?" with each debate's line, the team's reason, the dissent and how it went."""
    parts = doubts_about(say, found)
    for listed in found.listed:
        parts += debate_list(say, Found([listed]))
        parts += _gist(say, listed.debate)
    if found.unreadable or not parts:
        parts += debate_list(say, replace(found, listed=[]))
    return Post([part("heading", say("list.decided_on", words=found.words)), *parts])


def _gist(say: Words, debate: Debate) -> list[Part]:
    outcome = ballots.outcome(debate)
    verdict = debate.verdict
    if outcome is None or verdict is None:
        return []
    parts = reason_parts(debate)[:1]
    if outcome.course and outcome.course == verdict.choice and not team_reasons(debate, outcome):
        parts = [part("text", f"{say('card.recommendation')}: {clip(verdict.decision, 300)}")]
    if outcome.dissent:
        parts.append(part("text", say("outcome.dissent", count=f"{len(outcome.dissent):,}")))
        parts += reasons(debate, ballots.ballots(debate)[-1], outcome.dissent, 1)
    parts += how_it_went(debate)
    return [shortened(each, 300) for each in parts]
