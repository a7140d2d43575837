"""Finds or downloads the weights of the built-in model, and of the embedding model."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple


class Repository(NamedTuple):
    name: str
    revision: str  # a commit, so that whoever controls the repository cannot change what Moot runs


# The strongest instruction model that a laptop's CPU runs at a readable pace: Apache-2.0, multilingual (Korean
# included), and without a thinking phase that would multiply the wait.
PREFERRED = Repository("unsloth/Qwen3-4B-Instruct-2507-GGUF", "a06e946bb6b655725eafa393f4a9745d460374c9")
PREFERRED_FILE = "Qwen3-4B-Instruct-2507-Q4_K_M.gguf"
TINY = Repository("HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac")
# Apache-2.0 and multilingual. A larger one recalled little more, for twice the memory and three times the CPU.
EMBEDDER = Repository("ibm-granite/granite-embedding-97m-multilingual-r2", "d0638e6c9b1f30388df3fd3187951b547c422883")
EMBEDDER_FILE = "granite-embedding-97m-multilingual-r2-Q8_0.gguf"
USE_ANOTHER = "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or point OPENAI_BASE_URL at a compatible server."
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


def obtain(folder: Path, tell: Callable[[str], None], own: Path | None = None, *, may_fall_back: bool) -> Weights:
    """Returns the best weights available, downloading them if need be. `own` is the operator's GGUF file."""
    _require_runtime()
    if own:
        if not own.is_file():
            raise WeightsError(f"local_model in moot.toml names {own}, which is not a file.")
        return Weights(own, own.stem, weak=own.name.startswith("SmolLM2-135M"))
    try:
        return Weights(_download(PREFERRED, PREFERRED_FILE, tell), "Qwen3-4B-Instruct-2507")
    except Exception as error:  # the hub's client raises many kinds, and each means the same here
        why = f"{PREFERRED.name} could not be downloaded ({type(error).__name__})"
        if not may_fall_back:
            raise WeightsError(
                f"{why}. {USE_ANOTHER} To try Moot on a tiny model that argues badly, set MOOT_MODELS=local:tiny."
            ) from error
    tell(f"{why}, so Moot falls back to {TINY.name}.")
    return obtain_tiny(folder, tell)


def obtain_tiny(folder: Path, tell: Callable[[str], None]) -> Weights:
    _require_runtime()
    tell(WEAK)
    target = folder / "SmolLM2-135M-Instruct-Q8_0.gguf"
    if not target.exists():
        from engine.speakers.local.convert import convert

        try:
            names = ("model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json")
            files = {name: _download(TINY, name, tell) for name in names}
        except Exception as error:
            raise WeightsError(f"{TINY.name} cannot be downloaded ({type(error).__name__}). {USE_ANOTHER}") from error
        _write(convert, files, target)
    return Weights(target, "SmolLM2-135M-Instruct", weak=True)


def obtain_embedder(target: Path) -> str:
    """Downloads and converts the embedding model. Returns "ready", or else why it is not."""
    from engine.speakers.local.convert import convert_embedder

    try:
        names = ("config.json", "tokenizer.json", "model.safetensors")
        _write(convert_embedder, {name: _download(EMBEDDER, name, lambda _: None) for name in names}, target)
    except Exception as error:
        return f"{EMBEDDER.name} could not be downloaded to {target.parent} ({type(error).__name__})"
    return "ready"


def _write(convert: Callable[[dict[str, Path], Path], None], files: dict[str, Path], target: Path) -> None:
    """Converts a model once, however many processes want it. What a killed one left behind is written over."""
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            partial = target.with_suffix(".part")
            convert(files, partial)
            partial.replace(target)


def _require_runtime() -> None:
    if not find_spec("xllamacpp"):
        raise WeightsError(
            "The built-in model runs on the xllamacpp package, which is not installed. "
            f"{USE_ANOTHER} Or run `pip install xllamacpp`, which may need a compiler here."
        )


def _download(repository: Repository, name: str, tell: Callable[[str], None]) -> Path:
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(repository.name, name, revision=repository.revision), str):
        return Path(cached)
    url = hub.hf_hub_url(repository.name, name, revision=repository.revision)
    size = hub.get_hf_file_metadata(url, timeout=15).size or 0
    if size > 10_000_000:
        tell(f"Downloading {repository.name} from Hugging Face, once: {size / 1e6:,.0f} MB.")
    return Path(hub.hf_hub_download(repository.name, name, revision=repository.revision))


if __name__ == "__main__":
    print(obtain_embedder(Path(sys.argv[1])))
