"""Steps 0 to 3 of a formal debate: the motion, the analysis, the cases and the cross-examination."""

import re
from dataclasses import replace

from engine.modes.formal.options import FormalOptions, prompt
from engine.modes.formal.schemas import Analysis, Case, Motion
from engine.prompts import Block, fenced, joined
from engine.record import events as ev
from engine.record.sections import Document, Paragraph, Section, Speeches, listing
from engine.record.speakers import Failure
from engine.record.turns import Brief, Speech
from engine.record.writer import Writer
from engine.replay.floor import Floor, Seat
from engine.replay.people import Question
from engine.replay.stage import DebateFailed, at_once
from engine.speakers.person import PersonSpeaker
from engine.steps.brief import post_brief
from engine.steps.checks import check_support
from engine.steps.materials import read_materials
from engine.steps.research import research
from engine.steps.rounds import Round, close, enter, numbered, speak_together, take_turn
from engine.steps.seats import by_family, moderator, sides
from engine.steps.team_input import listen
from engine.text.markdown import markdown
from engine.text.words import notice

_REBUTTAL_KINDS = ("on_evidence", "on_reasoning", "on_premise", "on_impact", "counterexample")
CASES = Round(1, "cases", prompt("cases"), ("argument", "alternative", "question"), Case, recurs=False)
QUESTIONS = Round(2, "questions", prompt("questions"), ("question",), recurs=False)
ANSWERS = Round(3, "replies", prompt("replies"), ("answer",), recurs=False)
REBUTTALS = Round(4, "rebuttals", prompt("rebuttals"), _REBUTTAL_KINDS, recurs=False)
_HEADING = re.compile(r"^[#* ]{0,9}(pro|con|찬성|반대)[* ]{0,9}(?::[* ]*|$)", re.IGNORECASE | re.MULTILINE)


def file_document(floor: Floor, name: str, title: str, *sections: Section) -> None:
    floor.documents[name] = Document(title=notice(f"formal.{title}"), sections=list(sections))


def as_read(floor: Floor, sections: list[Section]) -> str:
    """Writes sections out as the speakers read them."""
    return markdown(Writer(floor.debate).sections(sections))


async def settle_motion(floor: Floor) -> None:
    options, question = FormalOptions.of(floor), floor.debate.question
    await read_materials(floor)
    if posted := floor.debate.last(ev.Briefed):
        brief = posted.brief
    else:
        motion = question if options.scope == "evaluate" else await _frame_motion(floor)
        brief = Brief(decision=motion, options=[floor.say("formal.pro"), floor.say("formal.con")])
    chosen = [f"{name}: {getattr(options, name)}" for name in ("scope", "format", "purpose", "side")]
    given: list[Section] = [
        Paragraph(text=question),
        listing(notice("formal.motion"), brief.decision),
        listing(notice("formal.settings"), *chosen),
        listing(notice("formal.materials"), *(source.title for source in floor.transcript.library.sources)),
        Paragraph(text=options.arguments),
    ]
    file_document(floor, "00_input.md", "input", *given)
    floor.transcript.question = brief.decision  # the asker's own wording may show their side
    await post_brief(floor, brief)


async def _frame_motion(floor: Floor) -> str:
    question = floor.debate.question
    framed = await floor.require("motion", moderator(floor), [fenced("question", question), prompt("motion")], Motion)
    motions = list(dict.fromkeys(filter(None, framed.motions)))[:3] or [question]
    if framed.topic == "lopsided":
        floor.notices.append(notice("formal.reframed"))
    if framed.topic == "vague":
        if picked := await floor.ask_person("pick", Question(notice("ask.motion"), "choice", motions)):
            return picked[0]
        floor.notices.append(notice("formal.picked"))
    return motions[0]


def seat_sides(floor: Floor) -> list[Seat]:
    options, seats = FormalOptions.of(floor), []
    drawn = sides(floor, by_family(floor.plan.lineup.debaters), floor.transcript.brief.options)
    for side, seat in zip(("pro", "con"), drawn, strict=True):
        practising = options.practise and options.side == side
        speaker = PersonSpeaker(floor.debate.opened.asker).ref if practising else seat.speaker
        charge = joined(prompt(side), options.setting, by=" ")
        seats.append(replace(seat, name=notice(f"formal.{side}"), speaker=speaker, charge=charge))
    return seats


async def analyse(floor: Floor, pro: Seat, con: Seat) -> None:
    await research(floor, "analysis", [moderator(floor)])
    if sum(len(source.text) for source in floor.transcript.library.sources) < 2_000:
        floor.notices.append(notice("formal.thin"))
    await listen(floor, "analysis")
    blocks = floor.transcript.blocks(prompt("analysis", setting=FormalOptions.of(floor).setting))
    analysis = await floor.require("analysis", moderator(floor), blocks, Analysis)
    sections: list[Section] = [
        Paragraph(text=analysis.background),
        listing(notice("formal.clashes"), *analysis.clashes),
        listing(pro.name, *analysis.for_pro),
        listing(con.name, *analysis.for_con),
        listing(notice("brief.criteria"), *analysis.criteria, short=True),
    ]
    floor.transcript.entries.append(fenced("passage", Block(as_read(floor, sections), (analysis,)), by="the analyst"))
    notes = [Paragraph(text=each, role="aside") for each in floor.notices]
    file_document(floor, "01_topic_analysis.md", "analysis", *sections, *notes)
    await floor.post(ev.Reported(step="analysis", title=notice("formal.analysis"), sections=sections))


async def cases(floor: Floor, seats: list[Seat]) -> None:
    options = FormalOptions.of(floor)
    text = await _bring(floor, "ask.arguments") if options.bring or options.arguments else ""
    brought = _by_side(text)
    if text and not brought:
        brought = {"A" if options.side == "pro" else "B": text}
    await listen(floor, CASES.step)

    async def case(seat: Seat) -> Speech:
        if seat.letter in brought:
            return _brought_case(floor, seat, brought[seat.letter])
        return await take_turn(floor, CASES, seat, floor.transcript.blocks(CASES.task(seat)))

    speeches = await at_once(map(case, seats))
    await enter(floor, CASES, speeches)
    await check_support(floor, CASES.step)  # at once, because the documents are filed with their marks
    for seat, speech in zip(seats, speeches, strict=True):
        name, title = ("02_pro_arguments.md", "pro") if seat.letter == "A" else ("03_con_arguments.md", "con")
        file_document(floor, name, title, Speeches(speeches=[speech]))
    await close(floor, CASES, speeches)


async def cross_examine(floor: Floor, pro: Seat, con: Seat) -> None:
    """Holds the questions, the replies and the rebuttals. Each side puts its questions after reading the other."""
    exchanges = []
    for round_ in (QUESTIONS, ANSWERS, REBUTTALS):
        await listen(floor, round_.step)
        speeches = await speak_together(floor, round_, [pro, con])
        await check_support(floor, round_.step)
        exchanges.append(Speeches(title=round_.title, speeches=speeches))
        if round_ is REBUTTALS:
            file_document(floor, "04_cross_examination.md", "cross_examination", *exchanges)
        await close(floor, round_, speeches)


async def brought_debate(floor: Floor, pro: Seat, con: Seat) -> None:
    """Puts a debate that the user brings in the transcript, to be judged."""
    attached = ""
    if not FormalOptions.of(floor).arguments:
        sources = floor.transcript.library.sources
        attached = "\n\n".join(each.text for each in sources if each.origin not in ("decision", "pasted"))
    if not (text := attached or await _bring(floor, "ask.transcript")):
        raise DebateFailed(Failure(kind="nothing_to_judge"))
    if len(brought := _by_side(text)) == 2:
        await enter(floor, CASES, [_brought_case(floor, seat, brought[seat.letter]) for seat in (pro, con)])
    elif not attached:
        floor.transcript.entries.append(fenced("passage", text, by="the debate to judge"))


async def _bring(floor: Floor, question: str) -> str:
    return FormalOptions.of(floor).arguments or "".join(await floor.ask_person("arguments", Question(notice(question))))


def _brought_case(floor: Floor, seat: Seat, text: str) -> Speech:
    return numbered(floor, CASES, seat, Case.from_prose(text, {}).speech(seat.name, str(floor.debate.opened.asker)))


def _by_side(text: str) -> dict[str, str]:
    """Splits a text at its "Pro:" and "Con:" headings. Returns the parts by seat letter."""
    pieces, found = _HEADING.split(text), dict[str, str]()
    for name, body in zip(pieces[1::2], pieces[2::2], strict=True):
        letter = "A" if name.lower() in ("pro", "찬성") else "B"
        found[letter] = f"{found.get(letter, '')}\n{body}".strip()
    return {letter: body for letter, body in found.items() if body}
