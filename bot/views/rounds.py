"""What a mode shows while it runs: the brief, the rounds, and its reports."""

from bot.views.words import words_for
from engine.record import events as ev
from engine.record.state import Debate
from engine.record.turns import Brief, Speech
from engine.record.writer import Writer
from engine.text.parts import Part, part, prose, section
from engine.text.words import Words


def title_of(debate: Debate, shown: ev.Shown) -> str:
    say = words_for(debate)
    return say.text(shown.title) if isinstance(shown, ev.RoundClosed | ev.Reported) else say("brief.title")


def shown_parts(debate: Debate, shown: ev.Shown, *, whole: bool) -> list[Part]:
    """What stands under its title. `whole` adds what the thread has no room for."""
    say, writer = words_for(debate), Writer(debate)
    if isinstance(shown, ev.Briefed):
        parts = _brief(say, shown.brief)
    elif isinstance(shown, ev.Reported):
        parts = writer.sections(shown.sections)
    elif whole:
        parts = [each for speech in shown.speeches for each in writer.speech(speech)]
    else:
        parts = [each for speech in shown.speeches for each in _short_speech(writer, speech)]
    return parts + [part("note", say.text(each)) for each in shown.notices]


def _brief(say: Words, brief: Brief) -> list[Part]:
    return [
        *prose("text", brief.decision, strong=True),
        *section(say("brief.options"), [" · ".join(brief.options)]),
        *section(say("brief.context"), brief.context),
        *section(say("brief.constraints"), brief.constraints),
        *section(say("brief.out_of_scope"), brief.out_of_scope),
        *section(say("brief.criteria"), [" · ".join(brief.criteria)]),
        *section(say("brief.assumed"), [f"{each} {say('brief.invite')}" for each in brief.assumptions if each]),
    ]


def _short_speech(writer: Writer, speech: Speech) -> list[Part]:
    claims = [claim.model_copy(update={"detail": []}) for claim in speech.claims]
    return writer.speech(speech.model_copy(update={"claims": claims}))
