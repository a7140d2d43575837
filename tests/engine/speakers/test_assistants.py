import json
import sys

import psutil

from engine.speakers.assistant import Assistant, AssistantSpeaker
from tests.standins.loopback import until

REPORT = """
import json, os, sys
seen = {"env": dict(os.environ), "folder": os.listdir(), "prompt": sys.stdin.read()}
open(sys.argv[1], "w").write(json.dumps(seen))
print("\\x1b[1mThinking…\\x1b[0m", json.dumps({"headline": "From the command line."}))
"""
HANG = """
import subprocess, sys, time
with open(sys.argv[1], "a") as children:
    print(subprocess.Popen(["sleep", "300"]).pid, file=children)
time.sleep(300)
"""


def assistant(script, *arguments):
    return AssistantSpeaker("test", Assistant(command=[sys.executable, "-c", script, *map(str, arguments)]))


async def test_an_assistant_gets_the_prompt_as_text_an_empty_folder_and_no_secrets(chamber, tmp_path, monkeypatch):
    for name in ("OPENAI_API_KEY", "SLACK_BOT_TOKEN", "REDIS_URL"):
        monkeypatch.setenv(name, "top-secret")
    question = "REST or GraphQL? $(touch x) @notes.txt"
    debate = await chamber.hold("roundtable", question, named=[assistant(REPORT, tmp_path / "seen")], rounds=1)
    seen = json.loads((tmp_path / "seen").read_text())
    assert debate.rounds[0].speeches[0].headline == "From the command line."
    assert seen["folder"] == [] and "top-secret" not in seen["env"].values()
    assert "$(touch x) @ notes.txt" in seen["prompt"]


async def test_the_time_limit_ends_an_assistants_children(chamber, tmp_path):
    seats = [assistant(HANG, tmp_path / "children"), chamber.speaker("openai:gpt-test")]
    debate = await chamber.hold("quick", named=seats, limits={"call_seconds": 4})
    assert debate.rounds[0].speeches[0].failure.kind == "timeout"
    children = set(map(int, (tmp_path / "children").read_text().split()))
    assert children and await until(
        lambda: not any(psutil.pid_exists(pid) and psutil.Process(pid).status() != "zombie" for pid in children)
    )


async def test_an_assistant_that_fails_says_why(chamber):
    seats = [assistant("raise SystemExit('Please log in first.')"), chamber.speaker("openai:gpt-test")]
    assert (await chamber.hold("quick", named=seats)).rounds[0].speeches[0].failure.detail == "Please log in first."
