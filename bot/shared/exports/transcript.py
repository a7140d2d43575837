"""The whole thread as Markdown, with properties that Obsidian reads."""

import json
from collections.abc import Mapping

from bot.shared.evidence import ledger
from bot.shared.thread import thread
from engine.markdown import markdown
from engine.state import Debate
from jobs.effects import periods


def front_matter(fields: Mapping[str, object]) -> str:
    """YAML whose values are written as JSON, so that no text can break out of one."""
    return (
        "---\n"
        + "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
        + "---\n\n"
    )


def transcript(debate: Debate) -> str:
    parts = [part for entry in thread(debate) if not entry.user for part in entry.post().parts]
    parts += ledger(debate, debate.say) if debate.sources else []
    fields = {
        "id": debate.id,
        "date": periods(debate.opened.at)[0],
        "mode": debate.mode,
        "status": debate.phase,
        "tags": ["moot"],
    }
    return front_matter(fields) + markdown(parts, debate.question)
