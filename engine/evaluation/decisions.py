"""Reads open decisions: a folder each, with a question and its files."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engine.evaluation.questions import BadQuestions
from engine.materials.files.limits import check_size
from engine.materials.uploads import Upload, extract, read_uploads
from engine.new_debate import checked_question
from engine.record.sources import Materials
from engine.text.plain import clip
from engine.text.words import Refusal

QUESTION_FILES = ("question.txt", "question.md")
_LITTER = re.compile(r"thumbs\.db|desktop\.ini|__macosx|~\$.*|#.*#|.*(~|\.(bak|old|orig|swp|tmp))")
_RESULTS = ("results.json", "results.md", "results.svg", "threads", "trials")


@dataclass(frozen=True)
class Decision:
    name: str  # its folder, from the one that was given
    question: str
    materials: Materials

    @property
    def group(self) -> str:
        """The name of the folder above it, such as `easy`."""
        return self.name.rpartition("/")[0]


async def read_decisions(root: Path, tell: Callable[[str], None], out: Path | None = None) -> list[Decision]:
    """Reads every folder at or below `root` that has a question, and tells what it leaves out.

    `out` is where results will go. Raises BadQuestions with every bad decision and its cause.
    """
    search = _Search(root)
    cases = search.cases(root)
    for line in search.left_out:
        tell(f"Left out: {line}")
    if not cases:
        raise BadQuestions(f"{root} has no decisions. Each is a folder with a question.txt and any files to attach.")
    decisions = []
    faults = []
    for folder, files in cases.items():
        if out and folder.resolve() == out.resolve():
            faults.append(f"{folder} is a decision, so results cannot go there. Give --out another folder.")
        elif sum(map(_is_question, files)) > 1:
            faults.append(f"{folder} has two questions. Keep one.")
        else:
            try:
                decisions.append(await _read(root, folder, files))
            except (Refusal, OSError) as error:
                faults.append(f"{folder}: {error}")
    if faults:
        raise BadQuestions("\n".join(faults))
    return decisions


async def _read(root: Path, folder: Path, files: list[Path]) -> Decision:
    for path in files:
        check_size(path.name, path.stat().st_size)
    (asked,) = filter(_is_question, files)
    question = checked_question(extract(asked.name, asked.read_bytes())[0])
    materials = await read_uploads(Upload(path.name, path.read_bytes()) for path in files if path != asked)
    name = root.resolve().name if folder == root else folder.relative_to(root).as_posix()
    return Decision(name, question, materials)


def _is_question(path: Path) -> bool:
    return path.name.lower() in QUESTION_FILES


class _Search:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._seen = set(self._root.parents)
        self.left_out: list[str] = []

    def cases(self, folder: Path) -> dict[Path, list[Path]]:
        """Finds the folders at or below `folder` that have a question, each with its files."""
        self._seen.add(folder.resolve())
        cases: dict[Path, list[Path]] = {}
        files = []
        for path in sorted(folder.iterdir()):
            if why := self._why_not(path):
                self.left_out.append(f"{path} ({why})")
            elif path.is_dir():
                cases |= self.cases(path)
            else:
                files.append(path)
        if any(map(_is_question, files)):
            return {folder: files, **cases}
        if files:
            names = clip(", ".join(path.name for path in files), 200)
            self.left_out.append(f"{names} in {folder} (no question.txt in that folder)")
        return cases

    def _why_not(self, path: Path) -> str:
        """Says why a path is left out, or returns ""."""
        name = path.name.lower()
        if name.startswith("."):
            return "hidden"
        if _LITTER.fullmatch(name):
            return "a backup or a system file"
        if not (path.is_dir() or path.is_file()):
            return "a broken link, or no ordinary file"
        if name in _RESULTS and any(path.parent.glob("trials/*-*.jsonl")):
            return "results of moot eval"
        target = path.resolve()
        if path.is_dir() and (target in self._seen or (path.is_symlink() and target.is_relative_to(self._root))):
            return "a link to a folder that is read anyway, or to one above"
        return ""
