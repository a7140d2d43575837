"""Checks what `.env` sets, and passes the proxy and the certificate authority on to libraries.

The `.env` of the current folder can be another app's, whose servers must not get Moot's data.
"""

import io
import os
import re
import ssl
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import urlsplit

from dotenv.parser import parse_stream

MISSPELT = 0.9  # a name that is less like a setting's may be the `api_key_env` of an endpoint
# Each setting that says where data goes, or whom to trust there, with the key that would be sent along.
ADDRESSES = {
    "openai_base_url": "openai_api_key",
    "anthropic_base_url": "anthropic_api_key",
    "github_api_url": "github_token",
    "redis_url": "",
    "searxng_url": "",
    "https_proxy": "",
    "http_proxy": "",
    "no_proxy": "",
    "ssl_cert_file": "",
}


def foreign_addresses(dotenv: Mapping[str, str], settings: Collection[str]) -> list[str]:
    """Returns the addresses in `dotenv` that may be another app's, and must be ignored. Names are in lower case."""
    if _is_moots(dotenv, settings):
        return []
    environment = {name.lower(): value for name, value in os.environ.items() if value}
    foreign = []
    for address, key in ADDRESSES.items():
        if address not in dotenv or address in environment:
            continue
        # The environment's key comes first, and was not meant for this address.
        has_its_own_key = key in dotenv and environment.get(key, dotenv[key]) == dotenv[key]
        if not has_its_own_key:
            foreign.append(address)
    return foreign


def _is_moots(dotenv: Mapping[str, str], settings: Collection[str]) -> bool:
    for name in dotenv:
        if name.startswith("moot_") or (name.startswith(("slack_", "discord_")) and name in settings):
            return True
    return Path("moot.toml").is_file()


def unreadable_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yields the number and the lower-case words of each line that sets nothing."""
    for line in parse_stream(io.StringIO(text)):
        if line.error or (line.key and line.value is None):
            written = line.original.string
            blank_lines = written.removesuffix(written.lstrip()).count("\n")
            yield line.original.line + blank_lines, re.findall(r"\w+", written.lower())


def require_understood(text: str, dotenv: Mapping[str, str], settings: Collection[str]) -> None:
    """Raises a ValueError for a line that fails to set a setting, such as `MOOT_SEARCH: off` or `MOOT_SERCH=off`.

    The default would apply in its place. The line is not quoted, since it may hold a secret.
    """
    is_moots = _is_moots(dotenv, settings)
    mistakes = []
    for number, words in unreadable_lines(text):
        for name in words[:2]:  # after `export` or `set`, the name comes second
            if (name in settings or name in ADDRESSES) and (is_moots or name.startswith("moot_")):
                mistakes.append(f".env: line {number} cannot be read. Write it as {name.upper()}=value.")
                break
    for name in dotenv:
        if name.startswith("moot_") and name not in settings:
            for nearest in get_close_matches(name, settings, 1, MISSPELT):
                mistakes.append(f".env: {name.upper()} is not a setting. Did you mean {nearest.upper()}?")
    if mistakes:
        raise ValueError("\n".join(mistakes))


def export_network(dotenv: Mapping[str, str]) -> None:
    """Puts the proxy and the certificate authority in the environment, where libraries look for them.

    `dotenv` has its names in lower case. Raises a ValueError that names a bad setting.
    """
    for name in ("https_proxy", "http_proxy", "no_proxy"):
        if value := (os.environ.get(name) or os.environ.get(name.upper()) or dotenv.get(name, "")).strip():
            os.environ[name] = os.environ[name.upper()] = value if name == "no_proxy" else _proxy(name, value)
    if file := os.environ.get("SSL_CERT_FILE") or dotenv.get("ssl_cert_file"):
        os.environ["SSL_CERT_FILE"] = _authorities(Path(file).expanduser().resolve())


def _proxy(name: str, value: str) -> str:
    url = value if "://" in value else f"http://{value}"
    with suppress(ValueError):
        address = urlsplit(url)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            return url
    raise ValueError(f"{name.upper()}: it should look like http://HOST:PORT.")  # the value may hold a password


def _authorities(path: Path) -> str:
    try:
        ssl.create_default_context(cafile=path)
    except ssl.SSLError:
        raise ValueError(f"SSL_CERT_FILE: {path} holds no certificate in PEM form.") from None
    except OSError as error:
        raise ValueError(f"SSL_CERT_FILE: {path} cannot be read: {error.strerror}.") from None
    return str(path)
