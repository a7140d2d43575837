"""The whole debate as Markdown, with properties that Obsidian reads."""

import json
from collections.abc import Mapping

from bot.views.ledger import ledger
from bot.views.thread import story
from bot.views.words import words_for
from engine.record.state import Debate
from engine.text.dates import day_of
from engine.text.markdown import markdown


def front_matter(fields: Mapping[str, object]) -> str:
    """Writes YAML front matter. Its values are JSON, so that no text can break out of one."""
    return (
        "---\n"
        + "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
        + "---\n\n"
    )


def transcript(debate: Debate) -> str:
    parts = story(debate)
    if debate.citable:
        parts += ledger(debate, words_for(debate))
    fields = {
        "id": debate.id,
        "date": day_of(debate.opened.at),
        "mode": debate.mode,
        "status": debate.phase,
        "tags": ["moot"],
    }
    return front_matter(fields) + markdown(parts, debate.question)
