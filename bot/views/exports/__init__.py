"""Exports a debate as a file, in one of several formats."""

import io
import zipfile

from bot.views.exports.html import html_report
from bot.views.exports.madr import madr
from bot.views.exports.transcript import transcript
from bot.views.posts import File
from engine.record.result import result
from engine.record.state import Debate
from engine.record.writer import Writer
from engine.text.words import Refusal

FORMATS = ("markdown", "madr", "json", "html", "handoff", "files")


def export(debate: Debate, format_: str) -> File:
    """Writes the file. The HTML report waits for its chart to be drawn, so call this in a thread."""
    name = f"moot-{debate.id}"
    match format_:
        case "markdown":
            return File(f"{name}.md", transcript(debate).encode())
        case "madr" if debate.verdict:
            return File(f"{name}-decision.md", madr(debate).encode())
        case "json":
            return File(f"{name}.json", f"{result(debate).model_dump_json(indent=2)}\n".encode())
        case "html":
            return File(f"{name}.html", html_report(debate).encode())
        case "handoff" if "handoff.md" in debate.documents:
            return File(f"{name}-handoff.md", Writer(debate).documents()["handoff.md"].encode())
        case "files" if debate.documents:
            with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                for file, text in Writer(debate).documents().items():
                    archive.writestr(file, text)
            return File(f"{name}.zip", packed.getvalue())
    raise Refusal("refusal.no_export", format=format_)
