"""Getting the built-in model's weights."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# The strongest instruction model that a laptop's CPU runs at a readable pace: Apache-2.0, multilingual (Korean
# included), and without a thinking phase that would multiply the wait.
PREFERRED = ("unsloth/Qwen3-4B-Instruct-2507-GGUF", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf")
FALLBACK = "HuggingFaceTB/SmolLM2-135M-Instruct"
WEAK = (
    "SmolLM2-135M is tiny. It shows that Moot works, but it argues badly and often makes no sense. "
    "For a real decision, set ANTHROPIC_API_KEY or OPENAI_API_KEY."
)


@dataclass(frozen=True)
class Weights:
    path: Path
    name: str
    weak: bool = False


class WeightsError(Exception):
    pass


def obtain(folder: Path, tell: Callable[[str], None], own: Path | None = None) -> Weights:
    """The best weights to be had, downloading them if need be. `own` is the operator's GGUF file."""
    if own:
        if not own.is_file():
            raise WeightsError(f"local_model in moot.toml names {own}, which is not a file.")
        return Weights(own, own.stem, weak=own.name.startswith("SmolLM2-135M"))
    try:
        return Weights(_download(*PREFERRED, tell), "Qwen3-4B-Instruct-2507")
    except Exception as error:  # the hub's client raises many kinds, and each means the same here
        tell(f"{PREFERRED[0]} cannot be had ({type(error).__name__}), so Moot falls back to {FALLBACK}.")
    tell(WEAK)
    target = folder / "SmolLM2-135M-Instruct-Q8_0.gguf"
    if not target.exists():
        from engine.speakers.local.convert import convert

        try:
            names = ("model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json")
            files = {name: _download(FALLBACK, name, tell) for name in names}
        except Exception as error:
            raise WeightsError(
                f"No model is configured, and {FALLBACK} cannot be downloaded ({type(error).__name__}). "
                "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or point OPENAI_BASE_URL at a compatible server."
            ) from error
        folder.mkdir(parents=True, exist_ok=True)
        partial = target.with_suffix(f".{os.getpid()}.part")
        convert(files, partial)
        partial.replace(target)
    return Weights(target, "SmolLM2-135M-Instruct", weak=True)


def _download(repository: str, name: str, tell: Callable[[str], None]) -> Path:
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(repository, name), str):
        return Path(cached)
    size = hub.get_hf_file_metadata(hub.hf_hub_url(repository, name), timeout=15).size or 0
    if size > 10_000_000:
        tell(f"Downloading {repository} from Hugging Face, once: {size / 1e6:,.0f} MB.")
    return Path(hub.hf_hub_download(repository, name))
