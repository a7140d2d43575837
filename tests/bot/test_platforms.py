import subprocess
import sys
from pathlib import Path

import pytest

from bot.app.platforms import PLATFORMS

ROOT = Path(__file__).parents[2]
LOADED = """
import sys
import bot.cli, bot.app.doctor, bot.app.server
from bot.app.platforms import configured
from bot.settings.settings import Settings
print(*configured(Settings()), *(name for name in ("slack_sdk", "discord") if name in sys.modules))
"""


def test_every_platform_folder_is_listed():
    folders = {path.parent.name for path in ROOT.glob("bot/*/platform.py")} - {"chat"}
    assert folders == {listing.name for listing in PLATFORMS}


@pytest.mark.parametrize(
    ("variable", "loaded"), [("SLACK_BOT_TOKEN", "slack slack_sdk"), ("DISCORD_TOKEN", "discord discord")]
)
def test_only_a_configured_platforms_sdk_is_imported(variable, loaded):
    ran = subprocess.run([sys.executable, "-c", LOADED], cwd=ROOT, env={variable: "x"}, capture_output=True, text=True)
    assert ran.stdout.strip() == loaded, ran.stderr
