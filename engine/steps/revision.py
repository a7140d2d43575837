"""Writes the answer again after the verdict: for the team's answers on the ballots, or for what someone has added."""

from collections.abc import Sequence
from itertools import count

from engine.prompts import Block, fenced, joined, prompt
from engine.record import events as ev
from engine.record.ballots import ballots, options_in_place
from engine.record.decision_text import account
from engine.record.sources import with_texts
from engine.record.speakers import SpeakerRef
from engine.record.state import as_last_edited
from engine.record.verdict import Verdict, Weighing
from engine.replay.floor import Floor
from engine.replay.stage import DebateFailed
from engine.speakers.schema import Sentence, line, several
from engine.steps.answer import check_answer
from engine.steps.challenge import challenge_again, challenger, news_round
from engine.steps.checks import beside_the_support_check
from engine.steps.dispute_ballots import with_disputes
from engine.steps.follow_up import recall
from engine.steps.images import transcribed
from engine.steps.links import Linked, links_found
from engine.steps.materials import lay_out, pasted_in
from engine.steps.options import twins_among
from engine.steps.rounds import enter
from engine.steps.schemas import ProsAndCons
from engine.steps.seats import moderator
from engine.steps.team_input import amended, as_said, hear, read_brought
from engine.text.words import Text, notice
from engine.tools.loop import require_with_tools

# Warnings about the old choice and its wording. Those about the debate, such as a missing side, still hold.
SUPERSEDED = ("verdict.close_call", "verdict.split", "verdict.one_order", "check.sum", "check.no_source")
STILL_WITHHELD = "(still withheld)"


class Revision(Linked):
    kind_of_step = "answer"
    reasons: list[Sentence] = several("What decides it now, the main reason first, in under 25 words each.", 1, 3)
    choice: str = line("The option that you now recommend.", 40)
    decision: str = line("The recommendation, in one sentence that a team can act on.", 180)
    conditions: list[Sentence] = several("What must stay true for the recommendation to hold.", 0, 2)
    follow_ups: list[Sentence] = several("The next steps.", 0, 2)
    answer: str = line("The whole answer, in Markdown.", 1_800)


class LateRuling(Revision):
    answer: str = line("The whole answer, in Markdown. Empty if it stands unchanged.", 1_800, optional=True)
    options: list[ProsAndCons] = several("One entry for each option that is new, or whose merits have changed.", 0, 4)
    outdated: list[int] = several("The numbers of the team's questions that should no longer be asked.", 0, 6)
    remark: str = line("Why the news does or does not decide it, in at most 35 words. Do not say that it stands.", 240)


async def revise(floor: Floor, asked: ev.RevisionAsked) -> None:
    revised = ev.Revised(key=f"revised:{asked.key}", asked=asked.key)
    try:
        before, revised.verdict = floor.debate.verdict, await _for_the_teams_answers(floor, asked)
        revised.turned_to = "" if before and before.choice == revised.verdict.choice else revised.verdict.choice
    except DebateFailed as failed:
        revised.failure = failed.failures[0]
    await floor.journal.append(revised)


async def weigh(floor: Floor, tester: SpeakerRef | None) -> None:
    """Rules on what people have said since the verdict. If a round is left, `tester` argues it first.

    Once the vote has closed, the answer stays as it is.
    """
    debate = floor.debate
    for comment in debate.unheard_comments:
        await floor.journal.append(comment)
    news = as_last_edited(debate.not_ruled_on)
    heard = len(debate.spoken)
    keys = (f"weighed:{number}" for number in count(len(debate.all(ev.Revised))))
    key = next(each for each in keys if not debate.find(ev.Revised, each))  # an erasure may have left a gap
    closed = debate.phase != "voting"
    revised = ev.Revised(key=key, heard=heard)
    try:
        if argued := await _weigh(floor, revised, news, tester):
            await floor.journal.append(argued)
    except DebateFailed as failed:
        revised = ev.Revised(key=key, heard=heard, failure=failed.failures[0])
    if closed or debate.phase != "voting":
        revised.after_the_close, revised.brief, revised.verdict = True, None, None
    await floor.journal.append(revised)


async def _for_the_teams_answers(floor: Floor, asked: ev.RevisionAsked) -> Verdict:
    debate, say = floor.debate, floor.say
    assert debate.verdict
    await _recall_with_sources(floor)
    told: list[Text] = [
        notice("effect.answered", question=point.question, answer=point.choices[answer.choice])
        for point in ballots(debate)[:-1]
        for answer in asked.answers
        if answer.ballot == point.id
    ]
    task = joined(fenced("team", "\n".join(map(say.text, told))), prompt("answer.revise"), prompt("answer.style"))
    blocks, choices = floor.transcript.blocks(task), {"choice": _on_offer(floor, debate.verdict)}
    revision = await require_with_tools(floor, asked.key, moderator(floor), blocks, Revision, choices)
    return await _rewritten(floor, asked.key, debate.verdict, revision, told)


async def _weigh(
    floor: Floor, revised: ev.Revised, news: Sequence[ev.PersonSpoke], tester: SpeakerRef | None
) -> ev.RoundClosed | None:
    """Fills in `revised`. Returns the round that argued the news, if one was held."""
    debate, transcript, step = floor.debate, floor.transcript, revised.key
    assert debate.verdict and debate.brief
    heard = await hear(floor, step, news, debate.brief)
    brief = amended(floor, debate.brief, heard)
    revised.brief = brief
    revised.changes = brief.changes[len(debate.brief.changes) :]
    revised.notices = floor.notices
    changed = {change.said for change in revised.changes if change.fate in ("holds", "disputed")}
    heard = [each for each in heard if each.spoke.key in changed or each.brings_material or each.spoke.kind == "result"]
    if not heard:
        return None

    await _recall_with_sources(floor, but_for=news)
    transcript.brief = brief
    brought = await read_brought(floor, step, heard)
    decided = fenced("passage", account(debate)) if debate.phase == "decided" else Block()
    transcript.entries.append(joined(decided, *(as_said(each.spoke) for each in heard), brought))

    verdict = debate.verdict.model_copy(deep=True)
    verdict.alternatives = list(dict.fromkeys([*verdict.alternatives, *brief.proposed]))
    verdict.twins = {twin: kept for twin, kept in verdict.twins.items() if kept not in brief.withdrawn}
    verdict.ruled_out = [each for each in verdict.ruled_out if each not in brief.proposed or each in verdict.twins]
    options = [option for option in verdict.alternatives if option not in [*brief.withdrawn, *verdict.twins]]
    argued = await _argued(floor, step, tester, verdict.choice, options)
    ruling = await beside_the_support_check(floor, step, _rule_again(floor, step, verdict, options))
    _merge_twins(floor, ruling, verdict, options)
    revised.remark = ruling.remark
    revised.turned_to = ruling.choice if ruling.choice != verdict.choice else ""
    if debate.phase == "voting":
        _apply(ruling, verdict)
        if ruling.answer or revised.turned_to:
            verdict = await _rewritten(floor, step, verdict, ruling, [])
        revised.verdict = await with_disputes(floor, verdict)
    elif any(each.spoke.on_a_vote for each in heard):
        broken = {each.option: each.breaks or ruling.remark for each in ruling.options if each.breaks_a_constraint}
        for place, option in enumerate(options_in_place(debate)):
            if option in broken and option not in verdict.barred:
                revised.broken[str(place)] = broken[option]
    return argued


def _merge_twins(floor: Floor, ruling: LateRuling, verdict: Verdict, options: list[str]) -> None:
    """Puts each option that only renames another under the name whose button is the oldest that is still there."""
    if moderator(floor).speaker.weak or floor.debate.phase != "voting":  # a closed ballot stays as it is
        return
    ballot = ballots(floor.debate)[-1]
    running = [
        option for place, option in enumerate(options_in_place(floor.debate)) if str(place) not in ballot.dropped
    ]
    by_age = [each for each in dict.fromkeys([*running, *options_in_place(floor.debate), *options]) if each in options]
    pairs = [(each.option, each.same_as) for each in ruling.options]
    twins = twins_among(floor, by_age, pairs)
    verdict.twins = {twin: twins.get(kept, kept) for twin, kept in verdict.twins.items()} | twins
    verdict.ruled_out = [each for each in dict.fromkeys([*verdict.ruled_out, *twins]) if each not in twins.values()]
    verdict.choice = twins.get(verdict.choice, verdict.choice)
    for position in [position for point in verdict.unresolved for position in point.positions]:
        position.leads_to = twins.get(position.leads_to, position.leads_to)
    ruling.choice = twins.get(ruling.choice, ruling.choice)
    ruling.options = [each for each in ruling.options if each.option not in twins]
    floor.notices += [notice("change.twin", twin=twin, option=kept) for twin, kept in twins.items()]


async def _rule_again(floor: Floor, step: str, verdict: Verdict, options: list[str]) -> LateRuling:
    asked = [fenced("question", each.question, number=str(n)) for n, each in enumerate(verdict.unresolved, 1)]
    for number, each in enumerate(verdict.questions, len(asked) + 1):
        asked.append(fenced("question", each.question, number=str(number)))
    blocks = floor.transcript.blocks(joined(prompt("team.weigh"), *asked, prompt("answer.style")))
    choices = {"choice": options if verdict.choice else [*options, STILL_WITHHELD], "option": options}
    ruling = await require_with_tools(floor, step, moderator(floor), blocks, LateRuling, choices)
    if ruling.choice == STILL_WITHHELD:
        ruling.choice = ""
    return ruling


def _apply(ruling: LateRuling, verdict: Verdict) -> None:
    """Brings the verdict's ballots and options up to date with the ruling."""
    for number, point in enumerate(verdict.unresolved, 1):
        point.outdated |= number in ruling.outdated and not point.dispute
    numbered = enumerate(verdict.questions, len(verdict.unresolved) + 1)
    verdict.questions = [question for number, question in numbered if number not in ruling.outdated]
    breaks = dict.fromkeys(verdict.barred, True) | {each.option: each.breaks_a_constraint for each in ruling.options}
    verdict.barred = [option for option in breaks if breaks[option]]
    weighed = [*verdict.options, *(Weighing.model_validate(each.model_dump()) for each in ruling.options)]
    verdict.options = list({each.option: each for each in weighed}.values())
    verdict.ruled_out = [option for option in verdict.ruled_out if option != ruling.choice]


async def _argued(
    floor: Floor, step: str, speaker: SpeakerRef | None, leader: str, options: Sequence[str]
) -> ev.RoundClosed | None:
    """Has the challenger test the verdict against the news, if a round is left. Returns the round, to be posted."""
    key = f"round:{step}"
    number = len(floor.debate.rounds) + 1
    if floor.debate.find(ev.RoundClosed, key) or speaker is None or speaker.kind == "person" or speaker.weak:
        return None
    if number > floor.plan.rounds or floor.debate.phase != "voting" or not leader:
        return None
    round_ = news_round(number, leader)
    speech = await challenge_again(floor, round_, challenger(speaker), leader, options)
    if speech.failure:
        return None
    await enter(floor, round_, [speech])
    return ev.RoundClosed(key=key, step=round_.step, title=round_.title, number=number, speeches=[speech])


async def _recall_with_sources(floor: Floor, but_for: Sequence[ev.PersonSpoke] = ()) -> None:
    debate = floor.debate
    recall(floor, but_for)
    sources = [each for each in debate.sources if not any(each in spoke.sources for spoke in but_for)]
    brought = await transcribed(floor, with_texts(sources, await floor.journal.texts(sources)))
    typed = [debate.question, *(each.text for each in as_last_edited(debate.spoken) if each not in but_for)]
    await lay_out(floor, brought + pasted_in(floor, typed, brought, tell=False))


def _on_offer(floor: Floor, verdict: Verdict) -> list[str]:
    gone = [*verdict.ruled_out, *floor.transcript.brief.withdrawn]
    return [option for option in verdict.alternatives if option not in gone]


async def _rewritten(floor: Floor, step: str, old: Verdict, revision: Revision, effect: list[Text]) -> Verdict:
    written = revision.model_dump(include=set(Revision.model_fields), exclude={"rests_on"})
    written["links"] = links_found(revision.rests_on, floor.transcript.results.values())
    written["answer"] = revision.answer or "\n\n".join([revision.decision, *revision.reasons])
    caveats = [each for each in old.caveats if isinstance(each, str) or each.key not in (*SUPERSEDED, "round.heard")]
    outdated: dict[str, object] = {"close_call": [], "tally": {}, "extra": [], "chart": None}  # they are out of date
    if old.runner_up and revision.choice != old.choice:
        outdated["runner_up"] = old.choice
    verdict = old.model_copy(update={**written, **outdated, "effect": effect, "caveats": caveats})
    await check_answer(floor, f"{step}:repair", moderator(floor), verdict)
    return verdict
