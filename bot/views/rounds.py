"""What a mode shows while it runs: the brief, the rounds, and its reports."""

from collections.abc import Sequence

from bot.views.actions import Verb
from bot.views.posts import Button, button
from bot.views.standing_facts import remembered
from bot.views.words import words_for
from engine.modes import all_modes
from engine.record import brief_changes
from engine.record import events as ev
from engine.record.sections import Claims
from engine.record.state import Debate
from engine.record.turns import Brief, Citing, Claim, Speech, all_agree
from engine.record.writer import Writer
from engine.replay.transcript import LEFT_OUT
from engine.steps.challenge import KINDS
from engine.text.parts import Bit, Part, bold, inline, part, prose, section
from engine.text.plain import clip
from engine.text.prose import first_sentences, from_markdown
from engine.text.words import Text, notice
from jobs.service import LOCAL

ROUND_WORDS = 120
POINT_WORDS = 30  # what speakers are asked to keep their first point under, so one that does is never cut
WORD = 7  # characters, for scripts that are written without spaces
SHARED_WORDS = 110
"""What the question, the brief and a challenge that held may take together.

A debate with no split has 350 words. The answer has 190, and the card's, verdict's and ballot's other lines about 50.
"""
MINOR_NOTICES = ("check.failed", "verdict.nothing_new", "verdict.ended_early")
"""The notices that the thread leaves to Details."""


def argues_every_option(debate: Debate) -> bool:
    mode = all_modes().get(debate.plan.mode)
    return bool(mode and mode.challenger and getattr(debate.options, "argue", False))


def brief_parts(debate: Debate, briefed: ev.Briefed, *, stands_alone: bool = False) -> list[Part]:
    """Writes the short brief.

    With one live option it leaves the decision to the card, and the constraints to Details, unless it `stands_alone`.
    """
    shortest = has_one_live_option(briefed) and not stands_alone
    parts = _short_brief(debate, briefed, shortest=shortest)
    return _framed(debate, briefed, notice("brief.title"), parts + remembered(debate, whole=False), whole=False)


def whole_brief_parts(debate: Debate, briefed: ev.Briefed) -> list[Part]:
    say = words_for(debate)
    brief = _current(debate, briefed)
    parts = [
        *_short_brief(debate, briefed),
        *section(say("brief.as_asked"), [debate.question] if debate.question != brief.decision else []),
        *section(say("brief.as_corrected"), [brief.question] if brief.question not in ("", brief.decision) else []),
        *section(say("brief.context"), brief.context),
        *section(say("brief.out_of_scope"), brief.out_of_scope),
        *section(say("brief.criteria"), [" · ".join(brief.criteria)]),
        *remembered(debate, whole=True),
    ]
    return _framed(debate, briefed, notice("brief.title"), parts, whole=True)


def brief_buttons(debate: Debate, briefed: ev.Briefed) -> list[Button]:
    return [button(debate, "button.details", Verb.DETAILS, briefed.key)]


def brief_detail_buttons(debate: Debate, briefed: ev.Briefed) -> list[Button]:
    return [button(debate, "button.correct", Verb.CORRECT)]


def brief_was_changed(debate: Debate, briefed: ev.Briefed) -> bool:
    return bool(debate.brief and debate.brief.changes)


def round_parts(debate: Debate, closed: ev.RoundClosed) -> list[Part]:
    """Sums up each speech. When all agree, the side that held comes first, and the others only say that they yield."""
    say = words_for(debate)
    writer = Writer(debate)
    speeches = debate.as_checked(closed.speeches)
    if _is_a_challenge(closed):
        return _challenge_parts(debate, closed, speeches[0])
    settled = all_agree(speeches) and not all(speech.gave_way for speech in speeches)
    parts = []
    for speech in sorted(speeches, key=lambda speech: settled and speech.gave_way):
        who = say("round.yields", seat=speech.seat) if settled and speech.gave_way else writer.speaker(speech)
        parts += _short_speech(debate, speech, who, ROUND_WORDS // len(speeches))
    return _framed(debate, closed, closed.title, parts, whole=False)


def whole_round_parts(debate: Debate, closed: ev.RoundClosed) -> list[Part]:
    writer = Writer(debate)
    parts = [each for speech in debate.as_checked(closed.speeches) for each in writer.speech(speech)]
    return _framed(debate, closed, closed.title, parts, whole=True)


def round_buttons(debate: Debate, shown: ev.Shown) -> list[Button]:
    buttons = []
    if shown.speeches or shown.ledger:
        label = "button.whole_round" if shown.speeches else "button.details"
        buttons.append(button(debate, label, Verb.DETAILS, shown.key))
    return buttons if _is_a_challenge(shown) else buttons + report_a_result(debate, shown)


def report_a_result(debate: Debate, shown: ev.Shown) -> list[Button]:
    return [button(debate, "button.result", Verb.RESULT)] if any(claim.test for claim in shown.claims) else []


def was_contradicted_later(debate: Debate, closed: ev.RoundClosed) -> bool:
    """Whether a support check that came in after the round found a source against one of its claims."""
    own = {claim.id for claim in closed.claims}
    holders: list[ev.Shown | ev.Ruled] = [*debate.shown, *debate.all(ev.Ruled)]
    checked = [claim for holder in holders if holder is not closed for claim in holder.checked]
    return any(citing.status == "contradicted" for claim in checked if claim.id in own for citing in claim.citations)


def report_parts(debate: Debate, reported: ev.Reported) -> list[Part]:
    """Writes a mode's report. Of each list of claims it keeps two that are contradicted or ask for a test."""
    sections = []
    for one in reported.sections:
        if isinstance(one, Claims):
            telling = [claim for claim in one.claims if claim.status == "contradicted" or claim.test]
            one = Claims(claims=telling[:2])
        sections.append(one)
    return _framed(debate, reported, reported.title, Writer(debate).sections(sections), whole=False)


def whole_report_parts(debate: Debate, reported: ev.Reported) -> list[Part]:
    return _framed(debate, reported, reported.title, Writer(debate).sections(reported.sections), whole=True)


def late_troubles(debate: Debate, event: ev.Event, earlier: Sequence[ev.Event]) -> list[Part]:
    """Warns of `earlier` claims that a check in `event` contradicted, on a screen that cannot edit them."""
    if not isinstance(event, ev.Shown | ev.Ruled):
        return []
    speeches = [speech for shown in earlier if isinstance(shown, ev.Shown) for speech in shown.speeches]
    made_in = {claim.id: speech for speech in speeches for claim in speech.claims}
    troubles = []
    for claim in event.checked:
        for citing in claim.citations:
            if claim.id in made_in and citing.status == "contradicted":
                troubles.append(_opposite(debate, made_in[claim.id], citing))
    return _warnings(troubles)


def news(notices: list[Text]) -> list[Text]:
    """Drops the notices that the thread leaves to Details."""
    return [each for each in notices if isinstance(each, str) or each.key not in MINOR_NOTICES]


def _framed(debate: Debate, shown: ev.Shown, title: Text, body: list[Part], *, whole: bool) -> list[Part]:
    """Puts the title above a post's body, and its notices below. `whole` adds the first answers and every notice."""
    say = words_for(debate)
    parts = [part("heading", say.text(title)), *body]
    for answer in shown.first_answers if whole else ():
        parts += [part("text", bold(say("brief.first_answer", speaker=answer.speaker))), *from_markdown(answer.text)]
    notices = shown.notices if whole else news(shown.notices)
    return parts + [part("note", say.text(each)) for each in notices]


def _current(debate: Debate, briefed: ev.Briefed) -> Brief:
    return debate.brief if debate.brief and debate.brief.changes else briefed.brief


def has_one_live_option(briefed: ev.Briefed) -> bool:
    return bool(briefed.not_argued) and len(briefed.brief.options) - len(briefed.not_argued) == 1


def _short_brief(debate: Debate, briefed: ev.Briefed, *, shortest: bool = False) -> list[Part]:
    say = words_for(debate)
    brief = _current(debate, briefed)
    invite = say("brief.invite_reply" if debate.opened.listening == "replies" else "brief.invite")
    if debate.workspace == LOCAL:
        invite = say("brief.invite_command", id=debate.id)
    corrections = [change for change in brief.changes if change.old and not change.inherited]
    return [
        *([] if shortest else prose("text", brief.decision, strong=True)),
        *_options(debate, briefed, brief),
        *section(say("brief.constraints"), [] if shortest else brief.constraints),
        *section(say("brief.assumed"), [f"{each} {invite}" for each in brief.assumptions if each]),
        *(part("note", clip(say.text(brief_changes.told(each)), 400)) for each in corrections[-3:]),
    ]


def _options(debate: Debate, briefed: ev.Briefed, brief: Brief) -> list[Part]:
    """Lists the options that are alive, then gives each of the others a line with its reason."""
    say = words_for(debate)
    seated = {speech.assigned for closed in debate.rounds for speech in closed.speeches}
    left_out = [each for each in briefed.not_argued if each in brief.choices and each not in seated]
    alive = [option for option in brief.choices if option not in left_out]
    mode = all_modes().get(debate.plan.mode)
    only_challenged = debate.plan.rounds == 1 and "challenge" in debate.steps  # it may have used up the one round
    label = "brief.options"
    if len(alive) == 1 and brief.choices == briefed.brief.choices:
        label = "brief.leading"
    elif len(alive) > 1 and mode and mode.assigns_sides and not (brief.proposed or only_challenged):
        label = "brief.sides"
    parts = section(say(label), [" · ".join(alive)] if alive else [])
    if left_out:
        parts.append(part("text", bold(f"{say('brief.left_out')}:")))
    for option in left_out:
        parts += prose("bullet", ": ".join(filter(None, [option, briefed.not_argued[option]])))
    return parts


def _is_a_challenge(shown: ev.Shown) -> bool:
    return len(shown.speeches) == 1 and shown.speeches[0].stance in ("held", "broke")


def _challenge_parts(debate: Debate, closed: ev.RoundClosed, speech: Speech) -> list[Part]:
    """Says whether the answer held, and what was tried. A try for which there is no room is only named."""
    say = words_for(debate)
    name = say("round.challenge" if closed.number == 1 else "round.news")
    title = f"{name}: {say(f'stance.{speech.stance}')}"
    lead = prose("text", _within(speech.headline, POINT_WORDS), strong=True)
    if speech.stance == "broke":
        lead += prose("text", speech.backs, f"{say('challenge.backs')}: ")
    troubles = _warnings([trouble for claim in speech.claims for trouble in _troubles(debate, speech, claim)])

    def written(in_full: int) -> list[Part]:
        body = lead + [part("bullet", inline(_within(each.text, POINT_WORDS))) for each in speech.claims[:in_full]]
        if rest := speech.claims[in_full:]:
            kinds = dict.fromkeys(say(f"tried.{claim.kind if claim.kind in KINDS else 'other'}") for claim in rest)
            body.append(part("note", say("challenge.also", kinds=", ".join(kinds))))
        return _framed(debate, closed, title, body + troubles, whole=False)

    in_full = len(speech.claims)
    briefed = debate.last(ev.Briefed)
    if briefed and closed.number == 1 and speech.stance == "held":
        room = SHARED_WORDS - _word_count(brief_parts(debate, briefed)) - len(briefed.brief.decision.split())
        while in_full > 1 and _word_count(written(in_full)) > room:
            in_full -= 1
    return written(in_full)


def _word_count(parts: list[Part]) -> int:
    return sum(len(each.text.split()) for each in parts)


def _short_speech(debate: Debate, speech: Speech, who: str, words: int) -> list[Part]:
    """Writes a speech's position and, if `words` allow, its strongest point."""
    writer = Writer(debate)
    if speech.failure:
        return writer.speech(speech)
    headline = _within(speech.headline, max(words, 12))
    parts = prose("text", headline, bold(f"{who}:"), " ")
    words -= len(headline.split())
    points = [claim for claim in speech.claims if claim.sorting not in LEFT_OUT]
    if points and words >= 12:
        point = _within(points[0].text, max(words, POINT_WORDS))
        parts.append(part("bullet", inline(point), *_sources(writer, points[0])))
    troubles = [trouble for claim in speech.claims for trouble in _troubles(debate, speech, claim)]
    return parts + _warnings(troubles)[:3]


def _within(text: str, words: int) -> str:
    """Cuts text to about so many words, at the end of a sentence and before any code."""
    before_code = text.partition("```")[0].strip() or text.replace("```", "")
    return first_sentences(before_code, min(len(" ".join(before_code.split()[:words])) + 1, 2 * WORD * words))


def _sources(writer: Writer, claim: Claim) -> list[Bit]:
    """Names the sources in which the claim's quotations were found."""
    found = dict.fromkeys(citing.source for citing in claim.citations if citing.found)
    names = [bit for source in found for bit in (", ", writer.source(source))]
    return [" (", *names[1:], ")"] if names else []


def _troubles(debate: Debate, speech: Speech, claim: Claim) -> list[str]:
    say = words_for(debate)
    troubles = [say("check.sum", sum=each.written, value=each.value) for each in claim.sums if not each.right]
    for citing in claim.citations:
        if not citing.found:
            troubles.append(say("trouble.no_source", seat=speech.seat))
        elif citing.status == "contradicted":
            troubles.append(_opposite(debate, speech, citing))
    return troubles


def _opposite(debate: Debate, speech: Speech, citing: Citing) -> str:
    source = clip(debate.citable[citing.source].title, 50)
    quote = clip(citing.quote, 160)
    return words_for(debate)("trouble.opposite", source=source, seat=speech.seat, quote=quote)


def _warnings(troubles: list[str]) -> list[Part]:
    return [part("quote", f"⚠ {trouble}") for trouble in dict.fromkeys(troubles)]
