"""Tells facts, corrections, constraints and options from chatter. The moderator sees people's words, and no file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from engine.materials.pasted_tables import pasted_tables
from engine.prompts import Block, fenced, joined, prompt
from engine.record import events as ev
from engine.record.brief_changes import amend, author_of, lines_of
from engine.record.turns import Brief, Change
from engine.replay.floor import Floor
from engine.speakers.schema import Answer, line, several
from engine.steps.options import distinct, same_as
from engine.steps.seats import moderator
from engine.text.addresses import URL
from engine.text.dates import weekday_of

SORTED_AT_ONCE = 25  # messages, since a reply has room for 40 findings


class Finding(Answer):
    message: int = Field(description="The number of the message.")
    sort: Literal["fact", "constraint", "option", "question", "link", "chatter"]
    replaces: int = Field(0, description="The number of the line that it replaces, or 0.")
    against: int = Field(0, description="The number of the earlier message that it corrects or contradicts, or 0.")
    wrong_words: str = line("Words of the question that it makes untrue, or empty.", 80, optional=True)
    right_words: str = line("What should stand in their place, or empty.", 80, optional=True)
    line: str = line("What the brief should now say, or empty.", 200, optional=True)


class Findings(Answer):
    findings: list[Finding] = several("For every message, in order.", 0, 40)


@dataclass
class Sorted:
    spoke: ev.PersonSpoke
    changes: list[Change] = field(default_factory=list)
    asks: bool = False
    offers_links: bool = False  # they are meant for the debate, and no one-time link that was passed to a colleague

    @property
    def links(self) -> list[str]:
        return URL.findall(self.spoke.text) if self.offers_links else []

    @property
    def brings_material(self) -> bool:
        """Whether it has a file, link or table. The moderator has not seen those, and so cannot dismiss them."""
        return bool(self.spoke.sources or self.links or pasted_tables([self.spoke.text]))

    @property
    def is_chatter(self) -> bool:
        return self.spoke.may_be_chatter and not (self.changes or self.asks or self.brings_material)


async def sort(floor: Floor, step: str, news: Sequence[ev.PersonSpoke], brief: Brief) -> list[Sorted]:
    """Sorts these messages, SORTED_AT_ONCE in a call. Each call sees the brief with what the earlier ones found."""
    heard = await _sort(floor, f"{step}:sorted", news[:SORTED_AT_ONCE], brief)
    for start in range(SORTED_AT_ONCE, len(news), SORTED_AT_ONCE):
        brief = brief.model_copy(deep=True)
        for change in [change for each in heard[-SORTED_AT_ONCE:] for change in each.changes]:
            amend(brief, change.model_copy(), floor.debate.opened.asker, floor.debate.question)
        heard += await _sort(floor, f"{step}:{start}:sorted", news[start : start + SORTED_AT_ONCE], brief)
    return heard


async def _sort(floor: Floor, step: str, news: Sequence[ev.PersonSpoke], brief: Brief) -> list[Sorted]:
    """Sorts these messages in one call. A message that the moderator cannot sort is kept as it was typed."""
    chair = moderator(floor)
    lines = lines_of(brief)
    unsorted = [each for each in news if each.text and each.kind in ("fact", "constraint") and not each.replaces]
    wanted = step in floor.debate.steps if floor.playback.behind_thread else not chair.speaker.weak
    found = None
    if unsorted and wanted:
        question = fenced("question", brief.question or floor.debate.question)
        blocks = [question, _numbered_lines(brief), _numbered_messages(unsorted), prompt("team.sort")]
        if any(each.on_a_vote for each in unsorted):
            blocks.append(prompt("team.comments"))
        found = await floor.ask(step, chair, blocks, Findings)
    about: dict[str, list[Finding]] = {each.key: [] for each in news}
    said: dict[int, str] = {}
    texts = [text for _, text in lines]
    for finding in found.findings if found else ():
        if 0 < finding.message <= len(unsorted):
            if not finding.replaces and finding.against in said:
                texts.append(said[finding.against])
                finding.replaces = len(texts)
            if finding.line:
                said.setdefault(finding.message, finding.line)
            about[unsorted[finding.message - 1].key].append(finding)
    for spoke in news:
        if spoke.on_a_vote and (found is not None or chair.speaker.weak):
            about[spoke.key] = _beyond_a_reason(about[spoke.key], brief)
    heard = [_as_an_edit(floor, brief, _sorted(each, about[each.key], texts)) for each in news]
    for each in heard:
        sorts = {finding.sort for finding in about[each.spoke.key]}
        meant = "link" in sorts or (found is not None and not sorts)
        each.offers_links = each.spoke.may_be_chatter and (each.spoke.addressed or meant)
    return heard


def _beyond_a_reason(findings: list[Finding], brief: Brief) -> list[Finding]:
    """Keeps what a comment adds to the case. To favour a listed option is only to vote, and so is chatter."""
    kept = []
    for each in findings:
        if each.sort != "question" and not (each.sort == "option" and same_as(each.line, brief.choices)):
            kept.append(each)
    return kept or [Finding(message=0, sort="chatter")]


def _as_an_edit(floor: Floor, brief: Brief, heard: Sorted) -> Sorted:
    """Makes a reply that was edited after it was used correct the one line that it had entered."""
    versions = {each.key for each in floor.debate.spoken if each.message and each.message == heard.spoke.message}
    holding = [text for _, text in lines_of(brief)]
    entered = [change.new for change in brief.changes if change.said in versions and change.new in holding]
    if len(entered) == len(heard.changes) == 1 and not heard.changes[0].old:
        heard.changes[0].old = entered[0]
    return heard


def _sorted(spoke: ev.PersonSpoke, findings: list[Finding], lines: list[str]) -> Sorted:
    if spoke.withdrawn:
        return Sorted(spoke)
    asks = any(each.sort == "question" for each in findings)
    asks |= spoke.addressed and spoke.text.rstrip().endswith(("?", "？"))
    changes = [change for each in findings if (change := _change(spoke, each, lines))]
    if spoke.kind == "constraint":  # they wrote it as one, so their own words bind
        changes = [(changes or [_as_typed(spoke)])[0].model_copy(update={"kind": "constraint", "new": spoke.text})]
    elif not changes and not asks and spoke.kind != "result":
        dismissed = spoke.may_be_chatter and findings and all(each.sort in ("chatter", "link") for each in findings)
        changes = [] if dismissed or not (spoke.text or spoke.replaces) else [_as_typed(spoke)]
    return Sorted(spoke, changes, asks)


def _change(spoke: ev.PersonSpoke, finding: Finding, lines: list[str]) -> Change | None:
    old = lines[finding.replaces - 1] if 0 < finding.replaces <= len(lines) else ""
    if finding.sort == "question" or finding.sort == "link" or finding.sort == "chatter" or not (finding.line or old):
        return None
    new = "".join(distinct([finding.line])) if finding.sort == "option" else finding.line
    words = {"wrong_words": finding.wrong_words, "right_words": finding.right_words}
    return Change(by=spoke.by, said=spoke.key, kind=finding.sort, new=new, old=old).model_copy(update=words)


def _as_typed(spoke: ev.PersonSpoke) -> Change:
    if spoke.kind == "option":
        return Change(
            by=spoke.by, said=spoke.key, kind="option", new="".join(distinct([spoke.text])), old=spoke.replaces
        )
    text = f"{spoke.asked} {spoke.text}" if spoke.asked else spoke.text
    return Change(by=spoke.by, said=spoke.key, kind="fact", new=text, old=spoke.replaces)


def _numbered_lines(brief: Brief) -> Block:
    rows = []
    for number, (kind, text) in enumerate(lines_of(brief), 1):
        author = author_of(brief, text) or "the moderator"
        rows.append(f"{number}. ({kind}, from {author}) {' '.join(text.split())}")
    return fenced("brief", "\n".join(rows))


def _numbered_messages(news: Sequence[ev.PersonSpoke]) -> Block:
    blocks = []
    for number, each in enumerate(news, 1):
        about = {"by": str(each.by), "files": str(len(each.sources) or ""), "written": weekday_of(each.at)}
        about["on"] = "a vote" if each.on_a_vote else ""
        blocks.append(fenced("team", each.text, number=str(number), answers=each.asked, **about))
    return joined(*blocks, by="\n")
