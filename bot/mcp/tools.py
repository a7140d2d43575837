"""The MCP tools. Their docstrings and descriptions are what a client's model reads."""

import time
from pathlib import Path
from typing import Annotated

from pydantic import Field

from bot.local.archive import archive_paths
from bot.local.files import read_upload
from bot.local.user import informants_for
from bot.mcp.tables import LONGEST_WAIT, Json, Tables, turns_taken
from bot.settings import speakers
from bot.views.words import words_for
from engine.materials.uploads import Upload, read_uploads
from engine.modes import all_modes
from engine.record import events as ev
from engine.record.options import LONGEST_CONTEXT, Person
from engine.record.result import result
from engine.record.sources import Materials
from engine.record.state import Debate
from engine.speakers.browser import DevToolsError, TabSpeaker, list_tabs
from engine.text.plain import fold
from engine.text.words import Refusal, Words
from jobs.service import Found, read_options

PROJECT_FILES = ("AGENTS.md", "CLAUDE.md", "README.md")
CLIENT = Person(id="client", name="client")
SessionId = Annotated[str | None, Field(description="The table or debate. May be left out when only one is active.")]
Context = Annotated[str, Field(description="Code, errors and constraints. The speakers cannot see your conversation.")]
WaitSeconds = Annotated[float, Field(description="How long to wait for it to end or to need an answer: at most 25.")]


class Tools:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._service = tables.service
        self._actor = tables.actor

    async def debate(
        self,
        question: Annotated[str, Field(description="What is to be decided, with the options if you know them.")],
        mode: Annotated[
            str | None,
            Field(
                description=f"One of {', '.join(all_modes())}. By default the best that the configured models allow."
            ),
        ] = None,
        context: Context = "",
        options: Annotated[
            dict[str, str] | None,
            Field(
                description='The options of `moot run`, such as {"rounds": "2"}, {"search": "on"} for the web, '
                'or {"ask": "me"} to have it ask what only you or the user know before it debates.'
            ),
        ] = None,
        wait_seconds: WaitSeconds = LONGEST_WAIT,
    ) -> Json:
        """Have several language models debate a question, when you are stuck or a choice is hard to undo.

        Returns within 25 seconds. If `status` is still "running", wait with deliberation_status.
        """
        began = time.time()
        typed = dict(options or {})
        if mode:
            typed["mode"] = mode
        informants = informants_for(typed.pop("ask", None))
        chosen = read_options(typed, {})
        started = await self._tables.start(question, chosen, await _materials(context), informants, attended=False)
        return await self._tables.wait(started, min(wait_seconds, LONGEST_WAIT) - (time.time() - began))

    async def deliberation_start(
        self,
        topic: Annotated[str, Field(description="What the table is to discuss.")],
        speakers: Annotated[
            list[str] | None,
            Field(description="Names from deliberation_speaker_candidates, in speaking order. By default the models."),
        ] = None,
        roles: Annotated[
            dict[str, str] | None, Field(description='A role for a speaker, such as {"client": "critical analyst"}.')
        ] = None,
        rounds: Annotated[int, Field(description="How many times each speaker speaks: 1 to 10.")] = 3,
        context: Context = "",
        use_project_context: Annotated[
            bool, Field(description="Give the table AGENTS.md, CLAUDE.md and README.md from the server's folder.")
        ] = False,
        search: Annotated[bool, Field(description="Search the web on the topic before the first round.")] = False,
    ) -> Json:
        """Open a roundtable and return its `session_id` at once. The table then takes its turns by itself.

        Among the `speakers`, "me" seats the user, "client" seats you, and "person:NAME" anyone else. Their turns
        wait for deliberation_respond.
        """
        await self._tables.ready()
        named = speakers or [model.ref.name for model in self._service.speakers.models]
        if unseated := sorted(set(roles or {}) - set(named)):
            raise Refusal("refusal.unknown_speaker", name=unseated[0], speakers=", ".join(named))
        seats = []
        for name in named:
            speaker = "person:client" if fold(name) == CLIENT.id else name
            seats.append(f"{speaker}={(roles or {}).get(name, '')}".rstrip("="))
        options = read_options({"mode": "roundtable", "rounds": str(rounds)}, {}, speakers=seats, search=search)
        materials = await _materials(context, _project_files() if use_project_context else [])
        return self._tables.status(await self._tables.start(topic, options, materials, [], attended=True))

    async def deliberation_speaker_candidates(self) -> Json:
        """List who can sit at a table: models, enabled command-line assistants, open browser tabs, and people."""
        await self._tables.ready()
        open_tabs = {tab["speaker"] for tab in (await self.deliberation_browser_llm_tabs())["tabs"]}
        everyone = [*self._service.speakers.models, *self._service.speakers.machine_speakers]
        refs = [each.ref for each in everyone if each.ref.kind != "tab" or each.ref.name in open_tabs]
        people = [{"name": name, "kind": "person"} for name in ("me", CLIENT.id)]
        return {"speakers": [ref.model_dump(include={"name", "kind", "family"}) for ref in refs] + people}

    async def deliberation_list_active(self) -> Json:
        """List the tables that are running or waiting for an answer."""
        running = await self._tables.newest("running")
        return _session_list([self._tables.status(debate) for debate in self._tables.own(running)], running)

    async def deliberation_status(self, session_id: SessionId = None, wait_seconds: WaitSeconds = 0) -> Json:
        """Say where a table or debate stands, with its verdict once it has one. Can wait up to 25 seconds."""
        return await self._tables.wait(await self._tables.find(session_id), wait_seconds)

    async def deliberation_context(
        self, session_id: Annotated[str | None, Field(description="A table to give the files to, if any.")] = None
    ) -> Json:
        """Load the project's context: AGENTS.md, CLAUDE.md and README.md in the server's folder.

        With a `session_id`, the start of each file is also given to that table for its next round.
        """
        materials = await _materials("", _project_files())
        if session_id:
            debate = await self._tables.find(session_id)
            for source in materials.sources:
                await self._service.team_input.add_context(
                    self._actor, debate, f"{source.title}: {source.text}"[:LONGEST_CONTEXT]
                )
        return {
            "folder": str(Path.cwd()),
            "files": {source.title: source.text[:20_000] for source in materials.sources},
            "notes": [Words().text(note) for note in materials.notes],
        }

    async def deliberation_browser_llm_tabs(self) -> Json:
        """List the chat tabs and side panels in the user's Chrome that can take turns, and no other tabs."""
        if not (address := self._tables.settings.config.chrome_url):
            return {"tabs": [], "note": "Set chrome_url in moot.toml to use browser tabs."}
        try:
            tabs = await list_tabs(address)
        except DevToolsError as error:
            return {"tabs": [], "note": str(error)}
        sites = [each for each in self._service.speakers.machine_speakers if isinstance(each, TabSpeaker)]
        return {
            "tabs": [
                {"speaker": each.ref.name, "title": tab.title, "url": tab.url}
                for each in sites
                for tab in tabs
                if each.site.shows_in(tab)
            ]
        }

    async def deliberation_route_turn(self, session_id: SessionId = None) -> Json:
        """Wait up to 25 seconds for the current turn to be taken by its speaker's transport, and return it.

        If the turn is a person's, yours, or has to be pasted by hand, `awaiting` says what to answer.
        """
        debate = await self._tables.find(session_id)
        if debate.phase == "failed":
            await self._service.controls.retry(debate)
        taken = len(turns_taken(debate))
        status = await self._tables.wait(debate, until=lambda now: len(turns_taken(now)) > taken)
        return status | {"latest_turn": _turn(debate, turns[-1]) if (turns := turns_taken(debate)) else None}

    async def deliberation_respond(
        self,
        content: Annotated[
            str, Field(description="A turn: the position on the first line, then one point a line.")
        ] = "",
        session_id: SessionId = None,
        speaker: Annotated[
            str | None, Field(description="Who answers. If it is not their turn, it is refused.")
        ] = None,
        answers: Annotated[
            list[str] | None, Field(description='One for each of `open_questions`, in order. "" skips a question.')
        ] = None,
    ) -> Json:
        """Give the `content` that a table waits for: a person's turn, your own, or a reply pasted from a tab.

        Or give `answers` to a debate's `open_questions`. If it has a verdict, they are weighed and it may be revised.
        """
        debate = await self._tables.find(session_id)
        if questions := debate.unanswered:
            if answers is None or len(answers) != len(questions):
                raise Refusal("refusal.answer_count", count=len(questions))
            given = {question: answer for question, answer in zip(questions, answers, strict=True) if answer.strip()}
            await self._service.team_input.answer_questions(self._actor, debate, given)
            return self._tables.status(debate)
        name = self._actor.person.id if fold(speaker or "") == "me" else (speaker or "").removeprefix("person:")
        if not debate.awaited:
            raise Refusal("refusal.answered")
        theirs = (each for each in debate.awaited if not name or each.paste or fold(name) == fold(each.who.id))
        asked = next(theirs, None)
        if asked is None:
            raise Refusal("refusal.not_your_turn", name=str(debate.awaited[0].who))
        await self._service.controls.answer(self._actor, debate, asked.key, [content])
        return self._tables.status(debate)

    async def deliberation_history(self, session_id: SessionId = None) -> Json:
        """Return everything on record: the brief, each round, the turns of the round under way, and the verdict."""
        debate = await self._tables.find(session_id)
        since = max((closed.at for closed in debate.all(ev.RoundClosed)), default=0)
        return result(debate).model_dump(mode="json") | {
            "current_round": [_turn(debate, step) for step in turns_taken(debate) if step.at > since]
        }

    async def deliberation_synthesize(self, session_id: SessionId = None) -> Json:
        """End a table now with a synthesis of what was said, and return it with the hand-off to implement from."""
        debate = await self._tables.find(session_id)
        if debate.phase == "running":
            await self._service.controls.wrap_up(self._actor, debate)
        return await self._tables.wait(debate)

    async def deliberation_list(self, limit: Annotated[int, Field(description="The most to list.")] = 20) -> Json:
        """List the archive: finished tables and debates, newest first."""
        found = await self._tables.newest("all")
        ended = [debate for debate in found.debates if debate.phase in ev.ENDED]
        sessions = [
            {
                "session_id": debate.id,
                "topic": debate.question,
                "mode": debate.mode,
                "choice": debate.verdict and debate.verdict.choice,
                "files": [str(path) for path in archive_paths(self._tables.settings, debate) if path.exists()],
            }
            for debate in ended[: max(0, limit)]
        ]
        return _session_list(sessions, found)

    async def deliberation_reset(
        self, session_id: Annotated[str | None, Field(description="The table to stop. Left out: all of them.")] = None
    ) -> Json:
        """Stop a table, or with no `session_id` all of this user's active tables. What was said stays on record."""
        debates = [await self._tables.find(session_id)] if session_id else await self._tables.active()
        for debate in debates:
            await self._service.controls.cancel(self._actor, debate)
        return {"reset": [debate.id for debate in debates]}

    async def deliberation_cli_config(
        self,
        enabled_clis: Annotated[
            list[str] | None, Field(description="The names that replace the present list. Left out: nothing changes.")
        ] = None,
    ) -> Json:
        """Show or set which command-line assistants may speak. An empty list means every one that is installed."""
        settings = self._tables.settings
        if enabled_clis is not None:
            speakers.choose_assistants(settings, [fold(name).removeprefix("cli:") for name in enabled_clis])
            self._tables.find_assistants()
        installed = [name for name, assistant in speakers.all_assistants(settings).items() if assistant.installed]
        return {"enabled_clis": speakers.enabled_assistants(settings, own_machine=True), "detected_clis": installed}


def _session_list(sessions: list[Json], found: Found) -> Json:
    listed: Json = {"sessions": sessions}
    if found.unreadable:
        listed["unreadable"] = [str(each) for each in found.unreadable]
    return listed


def _turn(debate: Debate, step: ev.StepTaken) -> Json:
    return {
        "seat": words_for(debate).text(step.seat),
        "speaker": step.speaker,
        "turn": step.value,
        "failure": step.failure and step.failure.told(Words()),
    }


def _project_files() -> list[Upload]:
    return [read_upload(Path(name)) for name in PROJECT_FILES if Path(name).is_file()]


async def _materials(context: str, files: list[Upload] | None = None) -> Materials:
    uploads = []
    if context.strip():
        uploads.append(Upload("context.txt", context.encode(errors="replace")))
    materials = await read_uploads(uploads)
    for source in materials.sources:
        source.origin = "chat"  # the caller's own words, so the moderator may take constraints from them
    project = await read_uploads(files or [], strict=False)
    return Materials(materials.sources + project.sources, notes=materials.notes + project.notes)
