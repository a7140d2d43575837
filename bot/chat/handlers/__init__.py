"""What each button, menu and form does. Each file is named after the part of the service that it calls."""

import importlib
import pkgutil

from bot.chat.handlers.clicks import HANDLERS, Click

__all__ = ["HANDLERS", "Click"]

for _module in pkgutil.iter_modules(__path__):  # importing a module registers its handlers
    importlib.import_module(f"{__name__}.{_module.name}")
