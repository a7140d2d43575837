"""Open decisions: a folder each, with a question and its files."""

from dataclasses import dataclass
from pathlib import Path

from engine.evaluation.questions import BadQuestions
from engine.evidence.documents import Upload, check_size, extract, read_uploads
from engine.record.sources import Materials
from engine.starting import checked_question
from engine.text.words import Refusal

QUESTION_FILES = ("question.txt", "question.md")
_LITTER = ("thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Decision:
    name: str  # its folder, from the one that was given
    question: str
    materials: Materials

    @property
    def group(self) -> str:
        """The folder that it stands in, such as `easy`."""
        return self.name.rpartition("/")[0]


async def read_decisions(root: Path) -> list[Decision]:
    """Every folder at or below `root` that has a question. Raises BadQuestions with the place and the cause."""
    asked = sorted(path for path in root.rglob("*") if path.name.lower() in QUESTION_FILES and path.is_file())
    if not asked:
        raise BadQuestions(f"{root} has no decisions. Each is a folder with a question.txt and any files to attach.")
    return [await _read(root, path) for path in asked]


async def _read(root: Path, asked: Path) -> Decision:
    folder = asked.parent
    files = [path for path in sorted(folder.iterdir()) if _is_attachment(path) and path != asked]
    if any(path.name.lower() in QUESTION_FILES for path in files):
        raise BadQuestions(f"{folder} has two questions. Keep one.")
    try:
        for path in [asked, *files]:
            check_size(path.name, path.stat().st_size)
        question = checked_question(extract(asked.name, asked.read_bytes())[0])
        materials = await read_uploads(Upload(path.name, path.read_bytes()) for path in files)
    except Refusal as refusal:
        raise BadQuestions(f"{folder}: {refusal}") from refusal
    name = root.resolve().name if folder == root else folder.relative_to(root).as_posix()
    return Decision(name, question, materials)


def _is_attachment(path: Path) -> bool:
    return path.is_file() and not path.name.startswith((".", "~$")) and path.name.lower() not in _LITTER
