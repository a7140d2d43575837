"""Help: one phone screen, and the rest behind a button."""

from collections.abc import Iterable

from bot.views.actions import Action, Verb
from bot.views.modes import mode_line, mode_title, offered_modes
from bot.views.posts import Button, Post
from engine.text.parts import Span, bold, inline, part
from engine.text.words import Words
from jobs.service import Offer, typed_options


def short_help(say: Words) -> Post:
    parts = [part("bullet", inline(say(f"help.{name}"))) for name in ("example", "other_example")]
    parts += [part("text", inline(say(f"help.{name}"))) for name in ("then", "knowledge", "files", "commands")]
    return Post(parts, [Button(say("button.all_options"), Action(Verb.HELP))])


def thread_help(say: Words) -> Post:
    return Post([part("text", inline(say("help.in_thread")))])


def full_help(say: Words, offer: Offer, subcommands: Iterable[str]) -> Post:
    parts = [part("heading", say("form.mode"))]
    for mode in offered_modes(offer):
        parts.append(part("bullet", bold(mode_title(say, mode)), f" ({mode.name}): {mode_line(say, mode, offer)}"))
    parts.append(part("heading", say("help.options")))
    for name in typed_options():
        parts.append(part("bullet", Span(text=f"--{name}", style="code"), " " + say(f"option.{name}")))
    parts.append(part("heading", "/moot"))
    for name in subcommands:
        parts.append(part("bullet", Span(text=name, style="code"), " " + say(f"subcommand.{name}")))
    return Post(parts)
