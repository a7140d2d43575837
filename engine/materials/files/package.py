"""Reads the zipped XML in which Office and EPUB files are saved."""

import io
import posixpath
import zipfile
from typing import Any

from lxml import etree


class Package:
    """A zip file of parts that point to each other. The package itself is the part named ""."""

    def __init__(self, data: bytes) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(data))
        # Links ignore case, and some programs save folders with Windows's backslash.
        self._names = {name.lower().replace("\\", "/"): name for name in self.archive.namelist()}
        self._listings: dict[str, Any] = {}

    def __contains__(self, part: str) -> bool:
        return part in self.archive.NameToInfo

    def read(self, part: str) -> Any:
        """Parses a part, and drops its namespaces, which differ between the standard's editions."""
        root = etree.fromstring(self.archive.read(part), etree.XMLParser(resolve_entities=False, remove_comments=True))
        for element in root.iter(etree.Element):
            element.tag = element.tag.rpartition("}")[2]
            element.attrib.update({key.partition("}")[2]: value for key, value in element.items() if "}" in key})
        return root

    def links(self, part: str, kind: str = "") -> dict[str, str]:
        """The parts and addresses that a part points to, by their ids. A part that is named may be missing."""
        folder, name = posixpath.split(part.replace("\\", "/"))
        if part not in self._listings:
            listing = self._names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
            self._listings[part] = self.read(listing) if listing else ()
        links = {}
        for link in self._listings[part]:
            if kind and posixpath.basename(link.get("Type", "")) != kind:
                continue
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
                target = self._names.get(target.lower(), target)
            links[link.get("Id")] = target
        return links

    def related(self, part: str, kind: str) -> list[str]:
        """The parts of one kind, such as "styles", that a part points to."""
        return list(self.links(part, kind).values())

    def read_related(self, part: str, kind: str) -> list[Any]:
        """The top elements within the parts of one kind that a part points to."""
        return [element for each in self.related(part, kind) for element in self.read(each)]
