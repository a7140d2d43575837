"""A trial's journal on disk, so that a stopped run goes on where it was."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from engine.new_debate import NewDebate
from engine.record import events as ev
from engine.record.migration import Originals, upgraded
from engine.record.sources import Texts
from engine.record.state import Debate
from engine.replay.stage import DebateFailed, Journal, Stage
from engine.runner import MemoryJournal, advance


class FileJournal(MemoryJournal):
    """A journal in a file of JSON lines. It stores no texts: trials fetch nothing, so all come with `draft`."""

    def __init__(self, path: Path, draft: NewDebate, plan: ev.ModeChosen) -> None:
        self.path = path
        whole = path.read_bytes().split(b"\n")[:-1] if path.exists() else []  # a last line with no end was cut off
        lines = [line.decode() for line in whole]
        if len(lines) < 2:
            lines = [draft.opened.model_dump_json(), plan.model_dump_json()]
        elif json.loads(lines[0])["format"] < ev.FORMAT:
            lines, _ = upgraded(lines, Originals())
        opened, *later = map(ev.EVENT.validate_json, lines)
        assert isinstance(opened, ev.Opened)
        super().__init__(Debate(opened, later), draft.texts)
        mended = path.with_suffix(".new")
        mended.write_text("".join(f"{line}\n" for line in lines), "utf-8")
        mended.replace(path)

    async def append(self, event: ev.Event, texts: Texts | None = None) -> None:
        await super().append(event, texts)
        with self.path.open("ab") as file:
            file.write(event.model_dump_json().encode() + b"\n")

    async def advance(self, stage: Stage) -> None:
        """Runs the debate as far as it will go. If it fails, raises DebateFailed, and the next run tries again."""
        await advance(self, stage)
        if failed := self.debate.failed:
            if failed.final:
                self.path.unlink()
            else:
                await self.append(ev.Retried())
            raise DebateFailed(*failed.failures)


@asynccontextmanager
async def retried_next_time(journal: Journal) -> AsyncIterator[None]:
    """Lets the next run take again the steps that fail in this block."""
    try:
        yield
    except DebateFailed:
        await journal.append(ev.Retried())
        raise
