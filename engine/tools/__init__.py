"""The tools that speakers may call. Every `Tool` at the top level of a module here is one."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from engine.tools.tool import Tool


@cache
def all_tools() -> dict[str, Tool[Any]]:
    """Returns the tools by name, in an order that is the same in every process."""
    tools: dict[str, Tool[Any]] = {}
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        tools |= {each.name: each for each in vars(module).values() if isinstance(each, Tool)}
    return tools
