"""Sends requests to GitHub. It decides which of them carry the token, and explains a refusal."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import httpx2
from pydantic_core import from_json

from engine.materials.fetch import Fetched, Fetcher, NotFound
from engine.text.plain import clean, clip
from engine.text.words import Refusal

PUBLIC_API = "https://api.github.com"
JSON = "application/vnd.github+json"


@dataclass(frozen=True)
class GitHub:
    """A GitHub server. The token is used only for the `listed` repositories, each written as `owner/name`."""

    url: str = PUBLIC_API
    token: str = field(default="", repr=False)
    listed: Sequence[str] = ()

    def listing(self, repositories: Sequence[str]) -> "GitHub":
        return replace(self, listed=repositories)

    def serves(self, link: httpx2.URL) -> bool:
        """Whether the link leads to the site whose API this is."""
        host = httpx2.URL(self.url).netloc.decode()
        return link.netloc.decode() in (host, host.removeprefix("api."), host.replace("api.", "www.", 1))

    def address(self, path: str) -> httpx2.URL:
        return httpx2.URL(f"{self.url.rstrip('/')}/repos/{path}")

    def is_listed(self, url: httpx2.URL) -> bool:
        if ".." in url.path.split("/"):
            return False
        asked = f"{url.copy_with(query=None, fragment=None)}/".lower()
        return any(asked.startswith(f"{self.address(each)}/".lower()) for each in self.listed)


class Repository:
    """One repository's API. `name` is what a refusal calls the thing that was asked for."""

    def __init__(self, github: GitHub, fetcher: Fetcher, repository: str, name: str) -> None:
        self._github = github
        self._repository = repository
        self.name = name
        home = github.address(repository)
        self._listed = github.is_listed(home)
        # An Enterprise server may have a private address. Listing a repository opens that one, and not the rest.
        self._fetcher = fetcher.allowing(home.netloc.decode()) if self._listed else fetcher

    async def get(self, path: str, accept: str = JSON) -> Fetched:
        """Sends a GET for a path in the repository, and returns the response whatever its status."""

        def headers(url: httpx2.URL) -> Mapping[str, str]:
            if self._github.token and self._github.is_listed(url):
                return {"Accept": accept, "Authorization": f"Bearer {self._github.token}"}
            return {"Accept": accept}

        return await self._fetcher.get(str(self._github.address(self._repository + path)), self.name, headers)

    async def json(self, path: str) -> Any:
        return from_json((await self.require(await self.get(path))).body)

    async def require(self, fetched: Fetched) -> Fetched:
        """Returns the response if the request succeeded, and otherwise raises a Refusal with the cause."""
        status = fetched.response.status_code
        if fetched.response.is_success:
            return fetched
        if status in (403, 429) and (minutes := _minutes_to_wait(fetched)):
            raise Refusal("github.rate_limited", name=self.name, minutes=minutes)
        if status == 401 and self._github.token and self._github.is_listed(fetched.url):
            raise Refusal("github.bad_token", name=self.name)
        if status in (401, 404):
            raise await self._why_unseen(fetched)
        raise Refusal("github.refused", name=self.name, status=status, detail=_message(fetched.body))

    async def _why_unseen(self, fetched: Fetched) -> Refusal:
        """Works out whether the thing is missing, moved or private, since GitHub answers alike for those."""
        about = {"name": self.name, "repository": self._repository}
        if fetched.url != fetched.asked:
            return Refusal("github.moved", **about)
        if (await self.get("")).response.is_success:
            return NotFound("github.missing", **about)
        if not self._listed:
            return Refusal("github.unlisted", **about)
        return Refusal("github.no_access" if self._github.token else "github.no_token", **about)


def _minutes_to_wait(fetched: Fetched) -> int:
    """How long a rate limit has left to run, or 0 if the response is no rate limit."""
    headers = fetched.response.headers
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return max(1, math.ceil(int(seconds) / 60))
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(1, math.ceil((int(reset) - time.time()) / 60))
    # A secondary limit may show in the message alone. GitHub then asks for a minute's wait.
    return 1 if fetched.response.status_code == 429 or "rate limit" in _message(fetched.body) else 0


def _message(body: bytes) -> str:
    try:
        return clip(clean(from_json(body)["message"]), 200)
    except (ValueError, LookupError, TypeError):
        return ""
