"""Prompts are the Markdown files beside this one. Each `## name` section is one, with `$values` filled in."""

import re
from functools import cache
from importlib.resources import files
from string import Template


@cache
def _sections(file: str) -> dict[str, Template]:
    pieces = re.split(r"^## (\S+)\n", (files(__name__) / f"{file}.md").read_text("utf-8"), flags=re.MULTILINE)
    return {name: Template(text.strip()) for name, text in zip(pieces[1::2], pieces[2::2], strict=True)}


def prompt(name: str, /, **values: object) -> str:
    """The section that `file.section` names."""
    file, section = name.split(".")
    return _sections(file)[section].substitute(values).strip()
