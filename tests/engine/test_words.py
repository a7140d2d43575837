import re
from pathlib import Path
from string import Formatter

from bot.views.words import Wording
from engine.modes import all_modes
from engine.text.words import catalogue

ROOT = Path(__file__).parents[2]


def test_every_entry_has_both_languages_with_the_same_placeholders():
    for key, entry in catalogue(*Wording.packages).items():
        english, korean = ({name for _, name, _, _ in Formatter().parse(text) if name} for text in entry)
        assert english == korean, key


def test_the_engine_and_jobs_need_none_of_the_views_words():
    source = "".join(path.read_text() for name in ("jobs", "engine") for path in (ROOT / name).rglob("*.py"))
    assert set(re.findall(r'(?:say|notice|Refusal)\(\s*"(\w+\.\w+)"', source)) <= set(catalogue("engine.text"))


def test_every_key_in_the_code_is_in_the_catalogue():
    source = "".join(path.read_text() for name in ("bot", "jobs", "engine") for path in (ROOT / name).rglob("*.py"))
    used = set(
        re.findall(
            r'(?:say|spans|told|button|notice|Refusal|Blocked|worded)\(\s*(?:debate, )?["\'](\w+\.\w+)["\']', source
        )
    )
    used |= {f"failure.{kind}" for kind in re.findall(r'(?:SpeakerError\(|Failure\(kind=)"(\w+)"', source)}
    assert len(used) > 200 and not (used | {f"mode.{name}" for name in all_modes()}) - set(catalogue(*Wording.packages))
