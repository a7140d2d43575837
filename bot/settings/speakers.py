"""Builds the speakers and the search provider that the settings name."""

import json
import re
from collections.abc import Callable, Sequence

from bot.settings.settings import ModelConfig, Settings, SettingsError, fault_in_key
from engine.materials import search_engines
from engine.speakers.assistant import Assistant, AssistantSpeaker, known_assistants
from engine.speakers.base import Speaker
from engine.speakers.browser import TabSpeaker, known_sites
from engine.speakers.endpoint import Endpoint
from engine.speakers.hosted import DEFAULT_MODELS, connect
from engine.speakers.local.weights import WeightsError, obtain, obtain_tiny

Tell = Callable[[str], None]


def endpoints(settings: Settings) -> dict[str, Endpoint]:
    found = {
        "anthropic": Endpoint(
            name="anthropic",
            api="anthropic",
            api_key=settings.anthropic_api_key,
            key_variable="ANTHROPIC_API_KEY",
            base_url=settings.anthropic_base_url or None,
            workspace_id=settings.anthropic_workspace_id,
        ),
        "openai": Endpoint(
            name="openai",
            api_key=settings.openai_api_key,
            key_variable="OPENAI_API_KEY",
            base_url=settings.openai_base_url or None,
        ),
    }
    for name, entry in settings.config.endpoints.items():
        key = settings.variable(entry.api_key_env) if entry.api_key_env else ""
        found[name.lower()] = Endpoint(
            name=name.lower(),
            api=entry.api,
            base_url=entry.base_url,
            api_key=key,
            key_variable=entry.api_key_env,
            workspace_id=entry.workspace_id,
            kind=entry.server,
        )
    return {name: each for name, each in found.items() if each.api_key or each.base_url}


def workspace_setting(endpoint: Endpoint) -> str:
    """Names the setting that holds this endpoint's Anthropic workspace."""
    if endpoint.name == "anthropic" and endpoint.key_variable == "ANTHROPIC_API_KEY":
        return "ANTHROPIC_WORKSPACE_ID"
    return f"workspace_id under [endpoints.{endpoint.name}] in moot.toml"


def model_names(settings: Settings) -> list[str]:
    """Returns the names in MOOT_MODELS, or the defaults for the keys that are set. The first moderates."""
    named = [name for name in re.split(r"[,;\s]+", settings.moot_models) if name]
    return (
        list(dict.fromkeys(named))
        or [f"{each}:{model}" for each, model in DEFAULT_MODELS.items() if each in endpoints(settings)]
        or ["local"]
    )


def models(
    settings: Settings, tell: Tell, names: Sequence[str] = (), given: str = "MOOT_MODELS", *, may_fall_back: bool = True
) -> list[Speaker]:
    """Builds the speakers for `names`, which came from the flag `given`, or else for MOOT_MODELS.

    It may download the built-in model, and says so through `tell`.
    """
    found = []
    known = endpoints(settings)
    for name in names or model_names(settings):
        provider, _, model = name.partition(":")
        provider = provider.lower()
        config = settings.config.models.get(name, ModelConfig())
        if name.lower() == "local":
            speaker = _local(settings, tell, may_fall_back=may_fall_back)
        elif provider in known and model:
            if fault := fault_in_key(known[provider].key_variable, known[provider].api_key):
                raise SettingsError(fault)
            if fault := fault_in_key(workspace_setting(known[provider]), known[provider].workspace_id):
                raise SettingsError(fault)
            try:
                speaker = connect(known[provider], model, config.price, config.can.model_dump(exclude_unset=True))
            except ValueError as error:
                raise SettingsError(str(error)) from error
        elif name.lower() == "local:tiny":
            speaker = _local(settings, tell, tiny=True)
        elif provider in DEFAULT_MODELS and model:
            raise SettingsError(f"{given} names {name}, but {provider.upper()}_API_KEY is not set.")
        else:
            providers = ", ".join(dict.fromkeys([*DEFAULT_MODELS, *known]))
            raise SettingsError(f"{given} has {name!r}. Write `local`, or PROVIDER:MODEL with one of: {providers}.")
        speaker.family_is_set = bool(config.family)
        speaker.ref.family = config.family or speaker.ref.family
        speaker.ref.room = config.material_chars or speaker.ref.room
        found.append(speaker)
    return found


def _local(settings: Settings, tell: Tell, *, tiny: bool = False, may_fall_back: bool = False) -> Speaker:
    from engine.speakers.local.speaker import LocalSpeaker

    own = settings.config.local_model
    folder = settings.moot_data_dir / "models"
    try:
        if tiny:
            return LocalSpeaker(obtain_tiny(folder, tell))
        return LocalSpeaker(obtain(folder, tell, own and own.expanduser(), may_fall_back=may_fall_back))
    except WeightsError as error:
        raise SettingsError(str(error)) from error


def all_assistants(settings: Settings) -> dict[str, Assistant]:
    return known_assistants() | settings.config.assistants


def enabled_assistants(settings: Settings, *, own_machine: bool) -> list[str]:
    """Returns the assistants that may speak. On the user's own machine, a list chosen through MCP comes first."""
    chosen = settings.moot_data_dir / "assistants.json"
    if own_machine and chosen.exists():
        return json.loads(chosen.read_text()) or list(all_assistants(settings))
    return settings.config.enabled_assistants


def choose_assistants(settings: Settings, names: list[str]) -> None:
    """Saves which assistants may speak on this machine. An empty list means every one that is installed."""
    _require_known(settings, names)
    settings.moot_data_dir.mkdir(parents=True, exist_ok=True)
    (settings.moot_data_dir / "assistants.json").write_text(json.dumps(names))


def machine_speakers(settings: Settings, *, own_machine: bool) -> list[Speaker]:
    """Builds the speakers for this machine's assistants and browser tabs."""
    config = settings.config
    known = all_assistants(settings)
    _require_known(settings, config.enabled_assistants)
    names = [
        name
        for name in enabled_assistants(settings, own_machine=own_machine)
        if name in known and known[name].installed
    ]
    sites = known_sites() | config.sites if config.chrome_url else {}
    return [
        *(AssistantSpeaker(name, known[name]) for name in names),
        *(TabSpeaker(*site, config.chrome_url) for site in sites.items()),
    ]


def _require_known(settings: Settings, names: list[str]) -> None:
    if unknown := [name for name in names if name not in all_assistants(settings)]:
        raise SettingsError(f"There is no assistant {unknown[0]!r}. Known: {', '.join(all_assistants(settings))}.")


def search_provider(settings: Settings) -> search_engines.Search | None:
    match settings.moot_search:
        case "off":
            return None
        case "duckduckgo" | "provider":  # behind a provider's tool, for when there is none
            return search_engines.duckduckgo
        case "searxng" if settings.searxng_url:
            return search_engines.searxng(settings.searxng_url)
        case "brave" if settings.brave_api_key:
            if fault := fault_in_key("BRAVE_API_KEY", settings.brave_api_key):
                raise SettingsError(fault)
            return search_engines.brave(settings.brave_api_key)
    needed = "SEARXNG_URL" if settings.moot_search == "searxng" else "BRAVE_API_KEY"
    raise SettingsError(f"MOOT_SEARCH={settings.moot_search} needs {needed}.")
