"""The DuckDuckGo engine of `ddgs`, made to give addresses as they stand on the page."""

from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from ddgs.engines.duckduckgo import Duckduckgo
from ddgs.results import TextResult


@dataclass
class _Hit(TextResult):
    """The library's own result unquotes an address and turns its spaces into `+`, which makes it another address."""

    def __setattr__(self, name: str, value: str) -> None:
        object.__setattr__(self, name, value)


class Engine(Duckduckgo):
    @property
    def result_type(self) -> type[TextResult]:
        return _Hit

    def post_extract_results(self, results: list[TextResult]) -> list[TextResult]:
        """Unwraps the links that lead through DuckDuckGo, and drops its advertisements."""
        for hit in results:
            if "//duckduckgo.com/l/?" in hit.href:
                hit.href = parse_qs(urlsplit(hit.href).query).get("uddg", [""])[0]
        return [hit for hit in results if hit.href and not hit.href.startswith("https://duckduckgo.com/y.js?")]
