"""Checks that each model answers, rules and reads a long prompt, and that assistants and tabs can be reached."""

import asyncio
from collections.abc import AsyncIterator

from yarl import URL

from bot.chat.findings import Finding, unforeseen
from bot.settings import speakers
from bot.settings.settings import Settings, SettingsError
from engine.record.speakers import Failure
from engine.replay.calls import Attempt, Gate, call
from engine.speakers.base import Request, Speaker
from engine.speakers.browser import DevToolsError, list_tabs
from engine.speakers.model_names import maker_of
from engine.speakers.schema import A, Answer, Choices, read_reply, schema_for
from engine.steps.schemas import Ruling
from engine.text.words import Words

SHORT_SECONDS = 30
LONG_SECONDS = 90
PASSWORD = "marigold"
ASKING = "Reply with the password that stands at the very start."
OPTIONS = ("Tea", "Coffee")
CASE = "A team is choosing a drink for its meetings.\nOptions:\n" + "".join(f"- {option}\n" for option in OPTIONS)
RULING = "One side says that tea costs less, and the other that more people like coffee. Rule in very few words."


class Recalled(Answer):
    password: str = ""


async def check(settings: Settings) -> AsyncIterator[Finding]:
    if speakers.model_names(settings) == ["local"] and not settings.moot_models:
        advice = "Set ANTHROPIC_API_KEY or OPENAI_API_KEY; with both, every mode can run."
        yield Finding("warn", "No model is configured, so `moot run` downloads one and runs it on the CPU", advice)
        return
    said: list[str] = []
    models: list[Speaker] = []
    names = speakers.model_names(settings)
    for name in names:
        try:
            models += speakers.models(settings, said.append, [name], may_fall_back=False)
        except SettingsError as error:
            yield Finding("fail", str(error))
    for line in said:
        yield Finding("warn", line)
    for findings in await asyncio.gather(*(_examine(settings, model) for model in models)):
        for finding in findings:
            yield finding
    if len(models) == len(names) and len({model.ref.family for model in models}) < 2:
        cannot = "One model family: cross-model, agent-teams and cross-check cannot run"
        yield Finding("warn", cannot, "Add another maker's model.")


async def _examine(settings: Settings, model: Speaker) -> list[Finding]:
    try:
        short = await _recall(settings, model, 0, SHORT_SECONDS)
        if short.failure:
            return [Finding("fail", short.failure.told(Words()), _cure(settings, model, short.failure))]
        usage = short.calls[-1]
        if not model.family_is_set:
            model.ref.family = maker_of(usage.model) or model.ref.family
        answers = Finding("ok", f"{model.ref} answers as {usage.model} (family {model.ref.family})")
        if model.needs_this_machine:  # no server can refuse its schema, and a ruling on the CPU is slow
            return [answers, await _long_prompt(settings, model)]
        return [answers, await _ruling(settings, model), await _long_prompt(settings, model)]
    except Exception as error:
        return [unforeseen(str(model.ref), error)]
    finally:
        await model.close()


async def _ruling(settings: Settings, model: Speaker) -> Finding:
    """Asks for a ruling, since a server that takes a small schema may still refuse one so large."""
    choices = {"choice": OPTIONS, "option": OPTIONS}
    attempt = await _ask(settings, model, (CASE, RULING), Ruling, choices, LONG_SECONDS)
    if attempt.failure:
        why = f"Asked for a ruling: {attempt.failure.told(Words())}"
        return Finding("warn" if attempt.may_pass else "fail", why, _cure(settings, model, attempt.failure))
    return Finding("ok", f"{model.ref} gives a ruling in the form that a debate needs")


async def _long_prompt(settings: Settings, model: Speaker) -> Finding:
    size = f"a prompt of {model.ref.room:,} characters"
    attempt = await _recall(settings, model, model.ref.room, LONG_SECONDS)
    if attempt.failure:
        why = f"With {size}: {attempt.failure.told(Words())}"
        return Finding(
            "warn" if attempt.may_pass or model.ref.weak else "fail", why, _cure(settings, model, attempt.failure)
        )
    if attempt.answer and PASSWORD in attempt.answer.password.lower():
        return Finding("ok", f"{model.ref} reads {size}")
    advice = (
        "Its server may cut long prompts. Give it a larger context, "
        f'or lower its material_chars, under [models."{model.ref.name}"] in moot.toml.'
    )
    return Finding("warn", f"{model.ref} did not recall the start of {size}", advice)


async def _recall(settings: Settings, model: Speaker, padding: int, seconds: float) -> Attempt[Recalled]:
    lines = (f"Line {number} is here to take up room, and says nothing.\n" for number in range(padding // 40))
    blocks = (f"The password is {PASSWORD}.\n{''.join(lines)[:padding]}", ASKING)
    return await _ask(settings, model, blocks, Recalled, {}, seconds)


async def _ask(
    settings: Settings, model: Speaker, blocks: tuple[str, ...], kind: type[A], choices: Choices, seconds: float
) -> Attempt[A]:
    limits = settings.config.limits
    request = Request(
        "This is a connection test.",
        blocks,
        schema_for(kind, choices),
        kind.__name__,
        max_tokens=limits.reply_tokens,
        effort=limits.effort_for(kind.kind_of_step),
        choices=choices,
    )
    try:
        async with asyncio.timeout(seconds * model.patience):
            return await call(
                model, request, lambda text: read_reply(kind, text, choices), Gate(), seconds, can_wait=True
            )
    except TimeoutError:
        return Attempt(failure=Failure(kind="timeout", speaker=str(model.ref)))


def _cure(settings: Settings, model: Speaker, failure: Failure) -> str:
    """Returns advice for the operator. It may name settings and addresses, unlike the failure, which chat shows."""
    if not (endpoint := speakers.endpoints(settings).get(model.provider)):
        return ""
    # A workspace that the key may not use is a 404, like a model that does not exist.
    if failure.kind == "no_workspace" or (failure.kind == "no_model" and endpoint.workspace_id):
        return (
            f"Check {speakers.workspace_setting(endpoint)}. The Claude Console has the ids under Settings, Workspaces."
        )
    if failure.kind in ("bad_key", "forbidden"):
        if endpoint.key_variable:
            return f"The key is in {endpoint.key_variable}."
        return f"No key was sent. Name its variable as api_key_env, under [endpoints.{endpoint.name}] in moot.toml."
    address = URL(endpoint.base_url or f"https://api.{endpoint.api_maker}.com").with_user(None).with_query(None)
    if failure.kind in ("timeout", "server", "broke_off"):
        return (
            f"It is at {address}. Check that server's status or log, and any proxy before it, "
            "and run this again. Or choose another model in MOOT_MODELS."
        )
    return f"It is at {address}." if failure.kind in ("unreachable", "not_an_api", "no_model", "certificate") else ""


async def machine_speakers(settings: Settings) -> AsyncIterator[Finding]:
    found = {speaker.ref.name for speaker in speakers.machine_speakers(settings, own_machine=False)}
    for name in settings.config.enabled_assistants:
        if f"cli:{name}" in found:
            yield Finding("ok", f"Assistant {name} is on PATH")
        else:
            yield Finding("fail", f"Assistant {name} is not on PATH")
    if address := settings.config.chrome_url:
        try:
            yield Finding("ok", f"Chrome has {len(await list_tabs(address))} tabs")
        except DevToolsError as error:
            yield Finding("warn", str(error), "Start it with --remote-debugging-port and --user-data-dir.")
