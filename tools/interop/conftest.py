from collections.abc import Iterator
from pathlib import Path

import pytest

from rig.certificates import Issued, issue
from rig.installation import running
from rig.owner import Owner
from rig.provider import Provider


@pytest.fixture
def owner() -> Iterator[Owner]:
    """The operator of a new installation."""
    with running() as (_, _, owner):
        yield owner


@pytest.fixture(scope="session")
def provider() -> Iterator[Provider]:
    with Provider() as provider:
        yield provider


@pytest.fixture
def issued(tmp_path: Path) -> Issued:
    return issue(tmp_path)
