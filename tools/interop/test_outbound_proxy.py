"""--outbound-proxy, through tinyproxy."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import pytest

from interop.small_agent import small_agent
from rig import cabinet, web
from rig.certificates import Issued
from rig.door import COMPLETED
from rig.installation import Installation
from rig.owner import Owner
from rig.process import Process, free_port
from rig.provider import Provider
from rig.receiver import Receiver
from rig.recorder import Answer, recorder
from rig.relay import Relay

PASSWORD = "proxy-password"
LOOPBACK = ("--allow-outbound", "127.0.0.0/8,::1")


@pytest.fixture
def proxy(tmp_path: Path) -> Iterator[Process]:
    port, settings = free_port(), tmp_path / "tinyproxy.conf"
    settings.write_text(f"Port {port}\nListen 127.0.0.1\nLogLevel Connect\nBasicAuth door {PASSWORD}\n")
    with Process(["tinyproxy", "-d", "-c", settings], port) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def behind(proxy: Process, *flags: str, password: str = PASSWORD) -> Iterator[tuple[Owner, Owner]]:
    """The operator, and the admin of another team."""
    address = f"http://door:{password}@127.0.0.1:{proxy.port}"
    with Installation() as installation, installation.serve("--outbound-proxy", address, *flags) as server:
        yield installation.first_owner(server), Owner(server.url, installation.add_team("member@example.com"))
        assert password not in server.log()


def test_models_and_agents_are_called_through_the_proxy(
    proxy: Process, provider: Provider, issued: Issued, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("SSL_CERT_FILE", str(issued.authority))
    with (
        small_agent("https") as agent,
        Relay(agent.port, tls=issued.for_server()) as secured,
        behind(proxy, *LOOPBACK) as owners,
    ):
        for owner in owners:
            before = len(proxy.log())
            assert owner.open_door(owner.create_model_agent("Thinker", provider.base_url)).send("Hi").state == COMPLETED
            billing = owner.create_upstream_agent("Billing", f"https://localhost:{secured.port}")
            assert owner.open_door(billing).send("Paid?").answer == "Paid."

            asked = proxy.log()[before:]
            assert f"POST {provider.base_url}/chat/completions" in asked
            assert f"CONNECT localhost:{secured.port}" in asked
        assert not any("Proxy-Authorization" in request.headers for request in agent.received)


def test_alerts_and_the_sign_on_provider_are_called_through_the_proxy(proxy: Process) -> None:
    with (
        Receiver() as receiver,
        recorder(lambda _: Answer(status=503)) as issuer,
        behind(proxy, "--oidc-issuer", issuer.url, "--oidc-client-id", "door") as (operator, _),
    ):
        operator.call("PUT", "/alerts/webhook", {"url": f"{receiver.origin}/alerts"})
        operator.call("POST", "/alerts/webhook/test")
        receiver.taken("/alerts")
        with pytest.raises(web.RefusedError, match="503"):
            cabinet.submit(operator.origin, "auth/sign-on", {})

        assert f"POST {receiver.origin}/alerts" in proxy.log()
        assert f"GET {issuer.url}/.well-known/openid-configuration" in proxy.log()


def test_an_address_that_the_proxy_could_never_be_asked_for_is_not_saved(proxy: Process) -> None:
    address = "http://localhost:1/v1"
    with behind(proxy, *LOOPBACK) as (_, member):
        with pytest.raises(web.RefusedError, match="only over https"):
            member.call("PUT", "/alerts/webhook", {"url": address})
        with pytest.raises(web.RefusedError, match="only over https"):
            member.create("/connections", name="Plain", kind="openai", base_url=address)


def test_the_proxy_is_no_way_to_a_private_address(proxy: Process) -> None:
    with small_agent() as agent, behind(proxy) as (_, member):
        for origin, cause in [
            ("http://127.0.0.1", "private"),
            ("https://localhost", "private"),
            ("http://localhost", "only over https"),
        ]:
            with pytest.raises(web.RefusedError, match=cause):
                member.create("/counterparties", url=f"{origin}:{agent.port}")
        assert str(agent.port) not in proxy.log()
        assert not agent.received


def test_listed_hosts_are_called_directly_and_still_by_the_rule(proxy: Process) -> None:
    with small_agent() as agent, behind(proxy, "--outbound-direct", "localhost, 127.0.0.0/8") as (operator, member):
        for host in ["localhost", "127.0.0.1"]:
            operator.create("/counterparties", url=f"http://{host}:{agent.port}")
            with pytest.raises(web.RefusedError, match="private"):
                member.create("/counterparties", url=f"http://{host}:{agent.port}")
        assert str(agent.port) not in proxy.log()


def test_a_refusal_by_the_proxy_is_named(proxy: Process) -> None:
    with (
        small_agent() as agent,
        behind(proxy, *LOOPBACK, password="mistyped-password") as (_, member),
        pytest.raises(web.RefusedError, match="tunnel"),
    ):
        member.create("/counterparties", url=f"https://localhost:{agent.port}")


def test_a_bad_address_stops_the_start_without_showing_its_password() -> None:
    with Installation() as installation, pytest.raises(RuntimeError, match="must be http://HOST:PORT") as refusal:
        installation.serve("--outbound-proxy", f"socks5://door:{PASSWORD}@127.0.0.1:1").__enter__()
    assert PASSWORD not in str(refusal.value)
