import sys

from interop.stock import HERE
from rig import shop
from rig.owner import Owner
from rig.process import output_of


def test_no_generated_request_gets_a_500_or_a_reply_that_the_document_does_not_describe(owner: Owner) -> None:
    # Conversations and tasks cannot be made through the API, so a partner makes them.
    owner.open_door(shop.create(owner)).send(shop.QUESTION).completed()
    schemathesis = [sys.executable, "-m", "schemathesis.cli", "--config-file", "schemathesis.toml"]

    # It exits with 1 if a check fails. Its settings load the hooks that pin every address to a mock on loopback.
    report = output_of(
        [*schemathesis, "run", f"{owner.origin}/openapi.json"], env={"DOORPLATE_TOKEN": owner.token}, cwd=HERE
    )

    operations = sum(len(methods) for methods in owner.call("GET", "/openapi.json")["paths"].values())
    assert f"Tested: {operations}\n" in report
