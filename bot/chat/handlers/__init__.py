"""What each button, menu and form does. Importing a module here binds its handlers."""

from bot.chat.handlers import (
    administering,
    following_through,
    muting,
    reading,
    routing,
    speaking,
    starting,
    steering,
    voting,
)
from bot.chat.handlers.clicks import HANDLERS, Click

__all__ = [
    "HANDLERS",
    "Click",
    "administering",
    "following_through",
    "muting",
    "reading",
    "routing",
    "speaking",
    "starting",
    "steering",
    "voting",
]
