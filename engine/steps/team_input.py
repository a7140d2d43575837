"""Takes what the team says into the brief, the transcript and the record."""

from collections.abc import Awaitable, Callable, Sequence

from engine.prompts import Block, fenced, fingerprint, joined, prompt
from engine.record import events as ev
from engine.record.brief_changes import amend, told
from engine.record.sections import Paragraph, Section
from engine.record.sources import MOST_LINKS, digest_of, with_texts
from engine.record.state import as_last_edited
from engine.record.turns import Brief, Change
from engine.replay.floor import Floor
from engine.steps.images import transcribed
from engine.steps.materials import fetch_all, name_what_was_read, pasted_in, present
from engine.steps.options import same_as
from engine.steps.reply_meanings import Sorted, sort
from engine.text.addresses import URL
from engine.text.dates import weekday_of
from engine.text.words import notice

MOST_LATE_HEARINGS = 2  # whatever comes after those is weighed once the verdict is posted


async def listen(floor: Floor, step: str) -> None:
    """Brings in what the team said since the last round. Any change but a plain new fact is posted."""
    while news := await unheard(floor, step):
        changes, names = await take_in(floor, step, news)
        if all(change.kind == "fact" and not change.old for change in changes):
            if names:
                floor.notices.append(notice("round.heard", names=names))
            return
        sections: list[Section] = [Paragraph(text=told(change)) for change in changes]
        step += ":amended"  # the post fixes what was heard so far, so anything later needs a step of its own
        await floor.post(ev.Reported(step=step, title=notice("brief.amended"), sections=sections))


async def listen_before_ruling(floor: Floor, argue: Callable[[], Awaitable[bool]] | None = None) -> None:
    """Brings in all that the team has said, also while an earlier run's judge was at work.

    `argue` holds a round on what they added, and returns whether one was left.
    """
    late = [f"late{number}" for number in range(MOST_LATE_HEARINGS) if f"late{number}:heard" in floor.debate.steps]
    for step in ("ruling", *late):
        await listen(floor, step)
        while argue and floor.transcript.unargued and await argue():
            step += ":argued"
            await listen(floor, step)


async def note_latecomers(floor: Floor) -> bool:
    """Notes whether someone spoke during the ruling. If so, the mode is run again and repeats the steps they change."""
    said, steps = len(floor.debate.spoken), floor.debate.steps
    unused = [step for number in range(MOST_LATE_HEARINGS) if (step := f"late{number}:heard") not in steps]
    if said == floor.transcript.heard or not unused:
        return False
    await floor.remember(unused[0], said)
    return True


async def unheard(floor: Floor, step: str) -> list[ev.PersonSpoke]:
    """Returns what people have said that this run has not taken in yet. An inquiry's answers lose their order."""
    spoken, before = floor.debate.spoken, floor.transcript.heard
    floor.transcript.heard = max(before, await floor.remember(f"{step}:heard", len(spoken)))
    news = as_last_edited(spoken[before : floor.transcript.heard])
    answers = [each for each in floor.debate.inquiry_answers if each in news]
    return [*(each for each in news if each not in answers), *answers]


async def take_in(floor: Floor, step: str, news: Sequence[ev.PersonSpoke]) -> tuple[list[Change], list[str]]:
    """Adds the news to the brief and the transcript. Returns the changes, and the names of those who spoke."""
    transcript = floor.transcript
    heard = await hear(floor, step, news, transcript.brief)
    earlier = len(transcript.brief.changes)
    transcript.brief = amended(floor, transcript.brief, heard)
    if heard:
        spoken = [each.spoke for each in heard]
        brought = await read_brought(floor, step, heard)
        transcript.entries.append(joined(*map(as_said, spoken), brought, prompt("team.news"), by="\n"))
        transcript.overtaken = True
        changed = any(change.fate in ("holds", "disputed") for change in transcript.brief.changes[earlier:])
        transcript.unargued |= changed or any(each.brings_material or each.spoke.kind == "result" for each in heard)
    return transcript.brief.changes[earlier:], list(dict.fromkeys(str(each.spoke.by) for each in heard))


async def hear(floor: Floor, step: str, news: Sequence[ev.PersonSpoke], brief: Brief) -> list[Sorted]:
    """Sorts the news and drops the chatter. A question that was put to Moot is noted, to be answered."""
    heard = await sift(floor, step, await sort(floor, step, news, brief))
    # "Why not X?" about a new option is answered by the ruling on it.
    questions = [each.spoke for each in heard if each.asks and each.spoke.addressed and not _proposes(each, brief)]
    floor.transcript.taken_in |= {each.spoke.key for each in heard}
    for spoke in questions:
        if not floor.debate.find(ev.FollowUpAsked, key := f"ask:{spoke.message}"):
            await floor.journal.append(ev.FollowUpAsked(key=key, by=spoke.by, text=spoke.text))
    return heard


async def sift(floor: Floor, step: str, news: Sequence[Sorted]) -> list[Sorted]:
    """Drops the chatter, and notes which it was: deleting a reply that no speaker read costs the debate nothing."""
    heard = [each for each in news if not each.is_chatter]
    chatter = [each.spoke.key for each in news if each.is_chatter]
    sifted = ev.Sifted(chatter=chatter, passed_on=[each.spoke.key for each in heard])
    sifted.key = f"sifted:{step}:{fingerprint([], sifted.chatter, sifted.passed_on)}"
    is_news = any(each.spoke.may_be_chatter for each in news) and not floor.debate.find(ev.Sifted, sifted.key)
    if is_news and not floor.playback.behind_thread:
        await floor.journal.append(sifted)
    for each in news:
        unopened = notice("material.link_unopened", name=str(each.spoke.by))
        if each.spoke.message and URL.search(each.spoke.text) and not each.links and unopened not in floor.notices:
            floor.notices.append(unopened)
    return heard


def _proposes(heard: Sorted, brief: Brief) -> bool:
    """Whether it names an option that the brief lacks."""
    named = [change.new for change in heard.changes if change.kind == "option" and change.new]
    return any(not same_as(option, brief.choices) for option in named)


def amended(floor: Floor, brief: Brief, heard: Sequence[Sorted]) -> Brief:
    debate, brief = floor.debate, brief.model_copy(deep=True)
    for change in [change for each in heard for change in each.changes]:
        amend(brief, change, debate.opened.asker, debate.question)
    return brief


async def read_brought(floor: Floor, step: str, heard: Sequence[Sorted]) -> Block:
    """Reads the files and links that came with these messages, and returns them for a prompt."""
    news = [each.spoke for each in heard]
    known = floor.transcript.library.sources
    files = {source.id: source for each in news for source in each.sources}
    sources = with_texts(files.values(), await floor.journal.texts(list(files.values())))
    sources = await transcribed(floor, sources)
    floor.notices += [note for each in news for note in each.notes]
    linked = dict.fromkeys(url for each in heard for url in each.links)
    links = [url for url in linked if url not in {source.url for source in known}][:MOST_LINKS]
    was_read = any(each.step == f"{step}:links" for each in floor.debate.all(ev.SourcesRead))
    if was_read if floor.playback.behind_thread else links:
        pages = await floor.read(f"{step}:links", links, lambda: fetch_all(floor, links))
        sources += pages.sources
        floor.notices += pages.notes
    fresh = [source for source in sources if source.id not in {each.id for each in known}]
    fresh += pasted_in(floor, [each.text for each in news], fresh)
    query = " ".join([floor.transcript.question, *(each.text for each in news)])
    blocks, shown = await present(floor, fresh, query, floor.room // 3)
    name_what_was_read(floor, fresh, shown)
    return joined(*blocks, by="\n")


def id_of(spoke: ev.PersonSpoke) -> str:
    """Returns the name by which models refer to an addition. They are not told who wrote it."""
    return f"T{digest_of(spoke.key)[:4]}"


def as_said(spoke: ev.PersonSpoke) -> Block:
    files = ", ".join(source.id for source in spoke.sources)
    about = {"kind": spoke.kind, "test_of": spoke.claim, "replaces": spoke.replaces, "files": files}
    return fenced("team", spoke.text, id=id_of(spoke), answers=spoke.asked, **about, written=weekday_of(spoke.at))
