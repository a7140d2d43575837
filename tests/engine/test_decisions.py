"""Reading a folder of open decisions."""

from pathlib import Path

import pytest

from engine.evaluation.decisions import read_decisions
from engine.evaluation.questions import BadQuestions


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


async def test_each_folder_with_a_question_is_a_decision_with_the_files_beside_it(tmp_path):
    write(
        tmp_path,
        {
            "README.md": "Our decisions.",
            "hard/oven/question.txt": "Buy a second oven?\n",
            "hard/oven/quotes.txt": "It costs $9,000.",
            "hard/oven/nights.csv": "night,loaves\nMonday,410\n",
            "easy/cron/Question.md": "Lock the job?",
        },
    )
    cron, oven = await read_decisions(tmp_path)
    assert (cron.name, cron.group, cron.question, cron.materials.sources) == ("easy/cron", "easy", "Lock the job?", [])
    assert (oven.name, oven.group, oven.question) == ("hard/oven", "hard", "Buy a second oven?")
    assert {each.title: each.text for each in oven.materials.sources} == {
        "nights.csv": "night | loaves\nMonday | 410",
        "quotes.txt": "It costs $9,000.",
    }


async def test_one_decision_can_be_given_alone(tmp_path):
    write(tmp_path, {"oven/question.txt": "Buy a second oven?"})
    (oven,) = await read_decisions(tmp_path / "oven")
    assert (oven.name, oven.group) == ("oven", "")


async def test_what_a_desktop_leaves_in_a_folder_is_not_attached(tmp_path):
    litter = dict.fromkeys([".DS_Store", "Thumbs.db", "desktop.ini", "~$notes.docx", "old/notes.txt"], b"\0\1")
    write(tmp_path, {"question.txt": "Buy a second oven?", **litter})
    (oven,) = await read_decisions(tmp_path)
    assert oven.materials.sources == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_question_reads_the_same_however_it_was_saved(tmp_path, encoding):
    write(tmp_path, {"question.txt": "복합기를 빌릴까요, 살까요?\r\n".encode(encoding)})
    (copier,) = await read_decisions(tmp_path)
    assert copier.question == "복합기를 빌릴까요, 살까요?"


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"oven/notes.txt": "No question here."}, "has no decisions"),
        ({"oven/question.txt": "Buy?", "oven/question.md": "Rent?"}, "oven has two questions"),
        ({"oven/question.txt": "???"}, "oven: "),
        ({"oven/question.txt": "Buy?", "oven/quote.pdf": b"%PDF-broken"}, "oven: .*quote.pdf"),
    ],
)
async def test_a_bad_folder_is_refused_with_the_place(tmp_path, files, why):
    write(tmp_path, files)
    with pytest.raises(BadQuestions, match=why):
        await read_decisions(tmp_path)


async def test_the_projects_own_decisions_read_whole():
    decisions = await read_decisions(Path(__file__).parents[2] / "decisions")
    assert len(decisions) >= 12 and {each.group for each in decisions} == {"easy", "hard", "harder"}
    assert [each.name for each in decisions if each.materials.notes] == []
