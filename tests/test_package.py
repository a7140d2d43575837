"""The docs and the wheel keep up with the code. `python -m tests.test_package` rewrites docs/help.md."""

import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import click

from bot.cli import COMMANDS, load, moot
from bot.settings.settings import Config, Settings
from engine.record.options import Limits
from jobs.limits.policy import Policy

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]


def help_page():
    group, sections = click.Context(moot, info_name="moot", terminal_width=110), []
    for name in sorted(COMMANDS):
        command = load(name)
        sections.append(f"## moot {name}\n\n```\n{command.get_help(click.Context(command, group, name))}\n```\n")
    lead = "Exit codes: 0 when finished, 1 on failure, 2 on bad usage, 130 after Ctrl-C. This page is generated."
    return "\n".join([f"# The command line\n\n{lead}\n", *sections])


def test_the_help_page_is_the_real_help():
    assert (ROOT / "docs/help.md").read_text() == help_page()


def test_the_list_of_commands_imports_none_of_them():
    ran = subprocess.run([sys.executable, "-X", "importtime", "-m", "bot", "--help"], cwd=ROOT, capture_output=True)
    assert all(name.encode() in ran.stdout for name in COMMANDS)
    assert b"click" in ran.stderr and not re.search(rb"pydantic|redis|anthropic|openai", ran.stderr)


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text()
    names = [*map(str.upper, Settings.model_fields), *Config.model_fields, *Limits.model_fields, *Policy.model_fields]
    assert [name for name in names if not re.search(rf"\b{name}\b", page)] == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_link_between_pages_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors_of(target), (page.name, path, anchor)


def test_every_page_that_the_source_names_exists():
    for folder in ("bot", "jobs", "engine"):
        for source in (ROOT / folder).rglob("*.py"):
            for page in re.findall(r"docs/\w+\.md", source.read_text()):
                assert (ROOT / page).exists(), (source, page)


def test_every_example_of_moot_toml_is_valid():
    examples = [each for page in PAGES for each in re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)]
    assert examples
    for example in examples:
        Config(**tomllib.loads(example))


async def test_the_wheel_has_every_file_and_runs_outside_the_checkout(terminal, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel := zipfile.ZipFile(next(tmp_path.glob("*.whl")))).extractall(tmp_path / "site")
    source = [
        path for name in ("bot", "jobs", "engine") for path in (ROOT / name).rglob("*.*") if path.suffix != ".pyc"
    ]
    assert {str(path.relative_to(ROOT)) for path in source} <= set(wheel.namelist())
    assert (await terminal.run("run", "Tabs or spaces?", "--json", PYTHONPATH=str(tmp_path / "site"))).code == 0


if __name__ == "__main__":
    (ROOT / "docs/help.md").write_text(help_page())


def test_a_command_that_only_reads_loads_no_worker_and_no_web_client():
    heavy = {"aiohttp", "anthropic", "openai", "engine.runner", "jobs.worker.process"}
    code = f"import sys, bot.cli.record, bot.cli.server; print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True).stdout == "set()\n"
