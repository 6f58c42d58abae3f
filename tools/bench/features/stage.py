"""A fresh installation on which one feature is timed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from rig import web
from rig.cabinet import Cabinet
from rig.installation import Installation
from rig.owner import Owner
from rig.provider import Provider

REPEATS = 5
# A feature sets itself up at a size, then yields the name of each interface with a call that goes through it.
Calls = Iterator[tuple[str, Callable[[], object]]]


@dataclass
class Stage:
    installation: Installation
    owner: Owner
    provider: Provider

    @cached_property
    def cabinet(self) -> Cabinet:
        return Cabinet(self.owner.origin)

    def model_agent(self) -> str:
        return self.owner.create_model_agent("Writer", self.provider.base_url)

    def reads(self, *paths: str, **ids: str) -> Calls:
        """Of the management API, or of the cabinet with the team left out of the path."""
        for path in paths:
            url, headers = self.owner.origin + path.format(**ids), self.owner.headers
            if path.startswith("/cabinet"):
                url, headers = url.replace("/cabinet", self.cabinet.team, 1), self.cabinet.headers
            yield f"`GET {path}`", partial(fetch, url, headers)


def fetch(url: str, headers: dict[str, str] | None = None) -> None:
    web.request("GET", url, headers=headers).ok()
