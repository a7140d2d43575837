"""Runs a command-line assistant as a speaker."""

import asyncio
import contextlib
import os
import re
import shutil
import signal
import tempfile
import tomllib
from importlib.resources import files
from typing import IO

from pydantic import BaseModel, ConfigDict, Field

from engine.record.speakers import SpeakerRef, Usage
from engine.speakers.base import Reply, Request, Speaker, SpeakerError
from engine.speakers.replies import reply_to
from engine.speakers.schema import LONGEST_REPLY
from engine.text.plain import clean, clip
from engine.text.secrets import redact

# Enough to find its own program and login. Moot's keys and tokens are left out by not being listed.
INHERITED = re.compile(r"PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TMPDIR|XDG_\w+|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS")


class Assistant(BaseModel):
    """How to start an assistant: an entry of assistants.toml, or of [assistants] in moot.toml."""

    model_config = ConfigDict(extra="forbid")

    command: list[str] = Field(min_length=1)
    family: str = "unknown"
    env: dict[str, str] = {}

    @property
    def installed(self) -> bool:
        return shutil.which(self.command[0]) is not None


def known_assistants() -> dict[str, Assistant]:
    entries = tomllib.loads((files("engine.speakers") / "assistants.toml").read_text("utf-8"))
    return {name: Assistant.model_validate(entry) for name, entry in entries.items()}


class AssistantSpeaker(Speaker):
    needs_this_machine = True

    def __init__(self, name: str, assistant: Assistant) -> None:
        self.ref = SpeakerRef(name=f"cli:{name}", family=assistant.family, kind="assistant")
        self.provider = self.ref.name
        self._assistant = assistant

    async def speak(self, request: Request) -> Reply:
        # Several assistants read the file that "@path" names into the prompt.
        prompt = re.sub(r"(?<!\w)@(?=\S)", "@ ", request.as_text())
        # The file has no name, so no copy of the prompt outlasts a crash.
        with tempfile.TemporaryDirectory(prefix="moot-") as folder, tempfile.TemporaryFile() as prompt_file:
            prompt_file.write(prompt.encode())
            prompt_file.seek(0)
            code, output, errors = await self._run(prompt_file, folder)
        if code:
            last_line = (errors.strip() or output.strip() or f"exit code {code}").splitlines()[-1]
            raise SpeakerError("program", clip(redact(last_line)[0], 200))
        return reply_to(request, output, Usage())

    async def _run(self, prompt_file: IO[bytes], folder: str) -> tuple[int, str, str]:
        path = f"/dev/fd/{prompt_file.fileno()}"  # the file has no name, so no copy of the prompt is left on disk
        command = [path if word == "{prompt_file}" else word for word in self._assistant.command]
        environment = {name: value for name, value in os.environ.items() if INHERITED.fullmatch(name)}
        # Files, not pipes: a child that outlives the assistant would hold a pipe open.
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            try:
                process = await asyncio.create_subprocess_exec(
                    *command,
                    stdin=asyncio.subprocess.DEVNULL if path in command else prompt_file,
                    pass_fds=[prompt_file.fileno()],
                    stdout=stdout,
                    stderr=stderr,
                    cwd=folder,
                    start_new_session=True,
                    env={**environment, "NO_COLOR": "1", **self._assistant.env},
                )
            except OSError as error:
                raise SpeakerError("program", f"{command[0]}: {error.strerror}") from error
            try:
                code = await process.wait()
            finally:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()
            texts = []
            for stream in (stdout, stderr):
                stream.seek(0)
                texts.append(clean(stream.read(LONGEST_REPLY).decode("utf-8", "replace")))
        return code, texts[0], texts[1]
