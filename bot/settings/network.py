"""Hands the proxy and the certificate authority to the libraries, which look for them in the environment."""

import os
import ssl
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit


def export(dotenv: Mapping[str, str]) -> None:
    """`dotenv` has its names in lower case. Raises a ValueError that names a bad setting."""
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
