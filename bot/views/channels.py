"""A channel's settings, and the form that changes them."""

from bot.views.actions import Action, Verb
from bot.views.modes import mode_title
from bot.views.posts import Button, Field, Form, Post, Values, first
from engine.modes import all_modes
from engine.text.parts import bold, part
from engine.text.words import Words
from jobs.service import ChannelSettings

NO_DEFAULT = "none"


def settings_post(say: Words, settings: ChannelSettings) -> Post:
    shown = {
        "default_mode": settings.default_mode or say("settings.no_default"),
        "modes": ", ".join(settings.modes) or say("settings.all_modes"),
        "others_pick": say("settings.anyone" if settings.others_pick else "settings.asker"),
        "listening": say("settings.on" if settings.listening else "settings.off"),
        "search": say("settings.every_mode" if settings.search else "settings.when_asked"),
        "history": say("settings.every_debate" if settings.history else "settings.history_when_asked"),
    }
    parts = [part("heading", say("settings.title"))]
    parts += [part("bullet", bold(say(f"settings.{name}")), f": {value}") for name, value in shown.items()]
    return Post(parts, [Button(say("button.change"), Action(Verb.SETTINGS))])


def settings_form(say: Words, settings: ChannelSettings) -> Form:
    modes = {name: mode_title(say, mode) for name, mode in all_modes().items()}
    fields = [
        Field(
            "default_mode",
            say("settings.default_mode"),
            "choice",
            {NO_DEFAULT: say("settings.no_default"), **modes},
            initial=settings.default_mode if settings.default_mode in modes else NO_DEFAULT,
            hint=say("settings.default_hint"),
        ),
        Field(
            "modes",
            say("settings.modes"),
            "choices",
            modes,
            chosen=[name for name in settings.modes if name in modes],
            hint=say("settings.modes_hint"),
            optional=True,
        ),
        Field(
            "others_pick",
            say("settings.others_pick"),
            "choice",
            {"anyone": say("settings.anyone"), "asker": say("settings.asker")},
            initial="anyone" if settings.others_pick else "asker",
        ),
        Field(
            "listening",
            say("settings.listening"),
            "choice",
            {"on": say("settings.on"), "off": say("settings.off")},
            initial="on" if settings.listening else "off",
            hint=say("settings.listening_hint"),
        ),
        Field(  # one for both, since Discord allows a form five
            "search",
            say("settings.always"),
            "choices",
            {"web": say("settings.web"), "history": say("settings.history")},
            chosen=[name for name, is_on in (("web", settings.search), ("history", settings.history)) if is_on],
            hint=say("settings.search_hint"),
            optional=True,
        ),
    ]
    return Form(Action(Verb.SETTINGS), say("settings.title"), fields, readers="")


def submitted_settings(values: Values) -> ChannelSettings:
    default_mode = first(values, "default_mode")
    return ChannelSettings(
        default_mode="" if default_mode == NO_DEFAULT else default_mode,
        modes=values.get("modes", []),
        others_pick=first(values, "others_pick") == "anyone",
        listening=first(values, "listening") == "on",
        search="web" in values.get("search", []),
        history="history" in values.get("search", []),
    )
