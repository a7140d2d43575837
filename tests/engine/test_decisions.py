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
    cron, oven = await read_decisions(tmp_path, print)
    assert (cron.name, cron.group, cron.question, cron.materials.sources) == ("easy/cron", "easy", "Lock the job?", [])
    assert (oven.name, oven.group, oven.question) == ("hard/oven", "hard", "Buy a second oven?")
    assert {each.title: each.text for each in oven.materials.sources} == {
        "nights.csv": "night,loaves\nMonday,410",
        "quotes.txt": "It costs $9,000.",
    }


async def test_one_decision_can_be_given_alone(tmp_path):
    write(tmp_path, {"oven/question.txt": "Buy a second oven?"})
    (oven,) = await read_decisions(tmp_path / "oven", print)
    assert (oven.name, oven.group) == ("oven", "")


async def test_what_a_desktop_leaves_in_a_folder_is_not_attached(tmp_path):
    litter = dict.fromkeys([".DS_Store", "Thumbs.db", "desktop.ini", "~$notes.docx", "old/notes.txt"], b"\0\1")
    write(tmp_path, {"question.txt": "Buy a second oven?", **litter})
    (oven,) = await read_decisions(tmp_path, print)
    assert oven.materials.sources == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_question_reads_the_same_however_it_was_saved(tmp_path, encoding):
    write(tmp_path, {"question.txt": "복합기를 빌릴까요, 살까요?\r\n".encode(encoding)})
    (copier,) = await read_decisions(tmp_path, print)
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
        await read_decisions(tmp_path, print)


async def test_the_projects_own_decisions_read_whole():
    decisions = await read_decisions(Path(__file__).parents[2] / "decisions", print)
    assert len(decisions) >= 12 and {each.group for each in decisions} >= {"easy", "hard", "harder"}
    assert [each.name for each in decisions if each.materials.notes] == []


async def test_all_that_is_left_out_is_named_and_a_linked_decision_is_read(tmp_path):
    root, told = tmp_path / "cases", []
    unwanted = ["a/question.txt~", "a/notes.txt.bak", "a/results.md", "a/trials/0f-judging.jsonl", "a/more/quote.txt"]
    unwanted += [
        "a/.ipynb_checkpoints/question.txt",
        ".Trash/old/question.txt",
        "b/question.txt.txt",
        "c/Question 1.txt",
    ]
    write(root, dict.fromkeys(["a/question.txt", "a/notes.txt", *unwanted], "Buy or rent?"))
    write(tmp_path, {"far/question.txt": "Buy or rent?", "far/results.md": "Our own results."})
    for name, target in {"linked": "../far", "twice": "a", "up": "..", "gone": "nowhere", "loop": "loop"}.items():
        (root / name).symlink_to(target)

    decisions = await read_decisions(root, told.append)
    attached = {each.name: [source.title for source in each.materials.sources] for each in decisions}
    assert attached == {"a": ["notes.txt"], "linked": ["results.md"]}
    assert [line.removeprefix("Left out: ").replace(f"{root}/", "").partition(" (")[0] for line in told] == [
        ".Trash",
        "a/.ipynb_checkpoints",
        "quote.txt in a/more",
        "a/notes.txt.bak",
        "a/question.txt~",
        "a/results.md",
        "a/trials",
        "question.txt.txt in b",
        "Question 1.txt in c",
        "gone",
        "loop",
        "twice",
        "up",
    ]


async def test_every_bad_decision_is_named_at_once(tmp_path):
    write(tmp_path, {"a/question.txt": "", "b/question.txt": "Buy?", "b/x.pdf": b"%PDF-", "c/question.txt": "Buy?"})
    with pytest.raises(BadQuestions, match=r"a: .*is empty\.\n.*b: x\.pdf.*\n.*c is a decision, so results cannot"):
        await read_decisions(tmp_path, print, out=tmp_path / "c")
