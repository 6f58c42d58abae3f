"""What docs/deployment.md says about certificates of one's own authority."""

import pytest

from interop.small_agent import small_agent
from rig import web
from rig.certificates import Issued
from rig.door import COMPLETED
from rig.installation import Installation, running
from rig.postgres import Postgres
from rig.provider import Provider
from rig.relay import Relay


def test_postgres_is_verified_against_the_authority_in_its_url(issued: Issued) -> None:
    with Postgres(synced=False, tls=(issued.certificate, issued.key)) as postgres:
        verified = f"{postgres.url}?sslmode=verify-full"
        with Installation(verified) as untrusting, pytest.raises(RuntimeError, match="UnknownIssuer"):
            untrusting.serve().__enter__()
        with running(f"{verified}&sslrootcert={issued.authority}"):
            ours = "pg_stat_activity JOIN pg_stat_ssl USING (pid) WHERE pid <> pg_backend_pid()"
            assert postgres.sql(f"SELECT DISTINCT ssl FROM {ours}") == "t"


@pytest.mark.parametrize("is_trusted", [False, True])
def test_a_model_is_verified_against_the_file_in_ssl_cert_file(
    issued: Issued, provider: Provider, monkeypatch: pytest.MonkeyPatch, is_trusted: bool
) -> None:
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(issued.authority))
    with Relay(provider.port, tls=issued.for_server()) as secured, running() as (_, _, owner):
        door = owner.open_door(owner.create_model_agent("Thinker", f"https://127.0.0.1:{secured.port}/v1"))
        assert (door.send("Hello").state == COMPLETED) == is_trusted


def test_an_upstream_agent_is_verified_against_the_file_in_ssl_cert_file(
    issued: Issued, monkeypatch: pytest.MonkeyPatch
) -> None:
    with small_agent("https") as agent, Relay(agent.port, tls=issued.for_server()) as secured:
        address = f"https://127.0.0.1:{secured.port}"
        with running() as (_, _, owner), pytest.raises(web.RefusedError, match="certificate"):
            owner.create("/counterparties", url=address)
        monkeypatch.setenv("SSL_CERT_FILE", str(issued.authority))
        with running() as (_, _, owner):
            assert owner.open_door(owner.create_upstream_agent("Billing", address)).send("Paid?").answer == "Paid."
