"""Web pages, and the search engines that Moot can be pointed at."""

from html import escape
from urllib.parse import quote

from aiohttp import web

from tests.standins.loopback import Server


class Web(Server):
    def __init__(self):
        self.pages, self.visits, self.queries, self.search_works = {}, [], [], True
        self.searxng_formats = ["html", "json"]
        self.searxng_limiter = False

    def routes(self):
        return [web.get("/search", self._searxng), web.get("/brave", self._brave), web.get("/{name}", self._page)]

    def add(self, name, page):
        """`page` is an article's text, or a handler."""
        self.pages[name] = page
        return f"{self.url}/{name}"

    async def _page(self, request):
        self.visits.append(name := request.match_info["name"])
        if name not in self.pages:
            raise web.HTTPNotFound
        if callable(page := self.pages[name]):
            return await page(request)
        body = f"<nav><a href='/'>Home</a></nav><article><h1>{name}</h1><p>{page}</p></article><script>track()</script>"
        return web.Response(
            text=f"<html><head><title>{name}</title></head><body>{body}</body></html>", content_type="text/html"
        )

    def _hits(self, request):
        self.queries.append(request.query["q"])
        if not self.search_works:
            raise web.HTTPServiceUnavailable
        return [{"url": f"{self.url}/{name}", "title": name} for name in self.pages]

    async def _searxng(self, request):
        if self.searxng_limiter and "text/html" not in request.headers.get("Accept", ""):
            raise web.HTTPTooManyRequests
        if request.query.get("format", "html") not in self.searxng_formats:
            raise web.HTTPForbidden
        return web.json_response({"results": self._hits(request)})

    async def _brave(self, request):
        if request.headers.get("X-Subscription-Token") != "brave-key":
            raise web.HTTPUnauthorized
        return web.json_response({"web": {"results": self._hits(request)}})


class DuckDuckGo(Server):
    """Its page of results. A link may lead straight to a page, or through DuckDuckGo."""

    def __init__(self):
        self.links = []

    def routes(self):
        return [web.get("/html/", self._results), web.post("/html/", self._results)]

    def add_redirected(self, url):
        self.links.append(f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&rut=5f3a")

    async def _results(self, request):
        results = [
            f'<div class="links_main result__body"><h2>A page</h2><a href="{escape(link)}">Some words.</a></div>'
            for link in self.links
        ]
        return web.Response(text=f"<html><body>{''.join(results)}</body></html>", content_type="text/html")
