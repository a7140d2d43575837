"""Gives connections the proxy and the certificate authorities that the environment names."""

import ssl
from functools import cache
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2


@cache
def tls() -> ssl.SSLContext:
    """Trusts what the model SDKs trust: SSL_CERT_FILE, or else the system's authorities."""
    return httpx2.create_ssl_context()


def proxy_for(url: str) -> str | None:
    address = urlsplit(url)
    proxy = getproxies().get("https" if address.scheme in ("https", "wss") else "http")
    if not proxy or proxy_bypass(address.netloc.rpartition("@")[2]):
        return None
    return proxy
