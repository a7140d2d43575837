"""Steps 0 to 3 of a formal debate: the motion, the analysis, the cases and the cross-examination."""

import re
from dataclasses import replace

from engine.modes.formal.shapes import Analysis, Case, Motion
from engine.prompts import prompt
from engine.record import show
from engine.record.events import RoundClosed
from engine.record.turns import Brief, Speech
from engine.replay.floor import DebateFailed, Floor, Seat, at_once
from engine.replay.transcript import fenced
from engine.speakers.base import Failure
from engine.speakers.person import PersonSpeaker
from engine.steps.briefing import listen, post_brief
from engine.steps.reading import read_materials
from engine.steps.research import research
from engine.steps.rounds import Round, close, enter, numbered, take_turn
from engine.steps.seating import by_family, moderator, sides
from engine.text.markdown import markdown
from engine.text.parts import Part, part, prose, section

CASES = Round(1, "formal.cases", ("argument", "alternative", "question"), Case)
QUESTIONS = Round(2, "formal.questions", ("question",))
ANSWERS = Round(3, "formal.replies", ("answer",))
REBUTTALS = Round(4, "formal.rebuttals", ("on_evidence", "on_reasoning", "on_premise", "on_impact", "counterexample"))
_HEADING = re.compile(r"^[#* ]{0,9}(pro|con|찬성|반대)[* ]{0,9}(?::[* ]*|$)", re.IGNORECASE | re.MULTILINE)


def file(floor: Floor, name: str, title: str, parts: list[Part]) -> None:
    floor.documents[name] = markdown(parts, floor.say(f"formal.{title}"))


def setting(floor: Floor) -> str:
    """How the format and the purpose shape speeches and judging."""
    return f"{prompt(f'formal.{floor.options.format}')} {prompt(f'formal.for_{floor.options.purpose}')}"


async def settle_motion(floor: Floor) -> None:
    say, options, question = floor.say, floor.options, floor.debate.question
    await read_materials(floor)
    motion = question
    if options.scope != "evaluate":
        blocks = [fenced("question", question), prompt("formal.motion")]
        framed = await floor.require("motion", moderator(floor), blocks, Motion)
        motions = list(dict.fromkeys(filter(None, framed.motions)))[:3] or [question]
        motion = motions[0]
        if framed.topic == "vague":
            picked = await floor.ask_person("pick", say("ask.motion"), form="choice", options=motions)
            motion = picked[0] if picked else motion
            floor.notices += [] if picked else [say("formal.picked")]
        floor.notices += [say("formal.reframed")] if framed.topic == "lopsided" else []
    chosen = [f"{name}: {getattr(options, name)}" for name in ("scope", "format", "purpose", "side")]
    given = [
        *prose("text", question),
        *section(say("formal.motion"), [motion]),
        *section(say("formal.settings"), chosen),
    ]
    given += section(say("formal.materials"), [source.title for source in floor.record.library.sources])
    file(floor, "00_input.md", "input", given + prose("text", options.arguments))
    floor.record.question = motion  # the asker's own wording may show their side
    await post_brief(floor, Brief(decision=motion, options=[say("formal.pro"), say("formal.con")]))


def seat_sides(floor: Floor) -> list[Seat]:
    seats = []
    for name, seat in zip(
        ("pro", "con"), sides(floor, by_family(floor.plan.lineup.debaters), floor.record.brief.options), strict=True
    ):
        practising = floor.options.practise and floor.options.side == name
        speaker = PersonSpeaker(floor.debate.opened.asker).ref if practising else seat.speaker
        seats.append(replace(seat, speaker=speaker, charge=f"{prompt(f'formal.{name}')} {setting(floor)}"))
    return seats


async def analyse(floor: Floor, pro: Seat, con: Seat) -> None:
    say = floor.say
    await research(floor, "analysis", [moderator(floor)])
    if sum(len(source.text) for source in floor.record.library.sources) < 2_000:
        floor.notices.append(say("formal.thin"))
    await listen(floor, "analysis")
    blocks = floor.record.blocks(prompt("formal.analysis", setting=setting(floor)))
    analysis = await floor.require("analysis", moderator(floor), blocks, Analysis)
    parts = [
        *prose("text", analysis.background),
        *section(say("formal.clashes"), analysis.clashes),
        *section(pro.label, analysis.for_pro),
        *section(con.label, analysis.for_con),
        *section(say("brief.criteria"), [" · ".join(analysis.criteria)]),
    ]
    floor.record.entries.append(fenced("passage", markdown(parts), by="the analyst"))
    file(floor, "01_topic_analysis.md", "analysis", parts + [part("note", notice) for notice in floor.notices])
    await floor.post(RoundClosed(step="analysis", title=say("formal.analysis"), parts=parts))


async def cases(floor: Floor, seats: list[Seat]) -> None:
    text = await _bring(floor, "ask.arguments") if floor.options.bring or floor.options.arguments else ""
    brought = _by_side(text) or ({"A" if floor.options.side == "pro" else "B": text} if text else {})
    await listen(floor, CASES.step)

    async def case(seat: Seat) -> Speech:
        if seat.letter in brought:
            return _brought_case(floor, seat, brought[seat.letter])
        return await take_turn(floor, CASES, seat, floor.record.blocks(CASES.task(seat)))

    speeches = await at_once(map(case, seats))
    await enter(floor, CASES, speeches)
    for seat, speech in zip(seats, speeches, strict=True):
        name, title = ("02_pro_arguments.md", "pro") if seat.letter == "A" else ("03_con_arguments.md", "con")
        file(floor, name, title, show.speeches(floor.say, [speech], floor.record.library.sources, whole=True))
    await close(floor, CASES, speeches)


async def cross_examine(floor: Floor, pro: Seat, con: Seat) -> None:
    """The questions of step 2 were written blind; each side puts its final three once it has read the other."""
    parts: list[Part] = []
    for round_ in (QUESTIONS, ANSWERS, REBUTTALS):
        await listen(floor, round_.step)
        speeches = await at_once(
            take_turn(floor, round_, seat, floor.record.blocks(round_.task(seat))) for seat in (pro, con)
        )
        await enter(floor, round_, speeches)
        parts += [
            part("heading", round_.title(floor)),
            *show.speeches(floor.say, speeches, floor.record.library.sources, whole=True),
        ]
        if round_ is REBUTTALS:
            file(floor, "04_cross_examination.md", "cross_examination", parts)
        await close(floor, round_, speeches)


async def brought_debate(floor: Floor, pro: Seat, con: Seat) -> None:
    """Puts a debate that the user brings on the record, to be judged."""
    attached = "" if floor.options.arguments else "\n\n".join(each.text for each in floor.record.library.sources)
    if not (text := attached or await _bring(floor, "ask.transcript")):
        raise DebateFailed(Failure(kind="nothing_to_judge"))
    if len(brought := _by_side(text)) == 2:
        await enter(floor, CASES, [_brought_case(floor, seat, brought[seat.letter]) for seat in (pro, con)])
    elif not attached:
        floor.record.entries.append(fenced("passage", text, by="the debate to judge"))


async def _bring(floor: Floor, question: str) -> str:
    return floor.options.arguments or "".join(await floor.ask_person("arguments", floor.say(question)))


def _brought_case(floor: Floor, seat: Seat, text: str) -> Speech:
    return numbered(floor, CASES, seat, Case.from_prose(text, {}).speech(seat.label, str(floor.debate.opened.asker)))


def _by_side(text: str) -> dict[str, str]:
    """Text under "Pro:" and "Con:" headings, by seat letter."""
    pieces, found = _HEADING.split(text), dict[str, str]()
    for name, body in zip(pieces[1::2], pieces[2::2], strict=True):
        letter = "A" if name.lower() in ("pro", "찬성") else "B"
        found[letter] = f"{found.get(letter, '')}\n{body}".strip()
    return {letter: body for letter, body in found.items() if body}
