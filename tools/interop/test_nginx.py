import contextlib
import http.client
import shutil
import ssl
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from interop.stock import ask
from rig import shop
from rig.installation import Installation, running
from rig.places import ROOT
from rig.process import Process, free_port, output_of
from rig.provider import ANSWER, Provider


@contextlib.contextmanager
def nginx(folder: Path, port: int, upstream_port: int) -> Iterator[Path]:
    """Runs the example with nothing changed but its ports and paths. Yields the certificate."""
    certificate = folder / "fullchain.pem"
    self_signed = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    output_of(["openssl", *self_signed.split(), "-keyout", folder / "privkey.pem", "-out", certificate])
    example = (ROOT / "deploy/nginx.conf").read_text()
    for theirs, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "listen 80;": f"listen 127.0.0.1:{free_port()};",
        "server 127.0.0.1:3000": f"server 127.0.0.1:{upstream_port}",
        "/etc/ssl/doorplate": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        assert theirs in example
        example = example.replace(theirs, ours)
    buffers = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; error_log {folder}/error.log info; events {{}}\n"
        f"http {{ access_log {folder}/access.log; {buffers}\n{example} }}"
    )
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with Process([program, "-e", "stderr", "-c", folder / "nginx.conf"], port):
        yield certificate


def test_a_slow_answer_passes_through_the_example_as_it_comes(
    provider: Provider, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    port = free_port()
    origin = f"https://127.0.0.1:{port}"
    with (
        Installation() as installation,
        installation.serve("--public-url", origin, "--trusted-proxies", "127.0.0.1") as server,
        nginx(tmp_path, port, server.port) as certificate,
    ):
        owner = installation.first_owner(server)
        door = owner.open_door(owner.create_model_agent("Thinker", provider.base_url, is_tested=True))
        assert door.link.startswith(origin)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))

        # This client gives up after five silent seconds, so held-back keep-alives would fail it.
        assert ask("python-1", door, "think").answers == {ANSWER}


def test_a_stranger_is_refused_before_the_body_is_taken_and_told_to_keep_to_https(tmp_path: Path) -> None:
    port = free_port()
    with running() as (_, server, owner), nginx(tmp_path, port, server.port) as certificate:
        path = urlsplit(owner.open_door(shop.create(owner)).url).path
        trust = ssl.create_default_context(cafile=certificate)
        with contextlib.closing(http.client.HTTPSConnection("127.0.0.1", port, context=trust, timeout=30)) as stranger:
            stranger.request("POST", path, b" " * 1_000, {"Content-Length": "30000000"})
            reply = stranger.getresponse()
            assert (reply.status, reply.headers["Strict-Transport-Security"]) == (401, "max-age=31536000")


def test_the_example_logs_no_secret_even_when_doorplate_is_down(tmp_path: Path) -> None:
    port, secret = free_port(), "n0t-f0r-the-l0g"
    origin = f"https://127.0.0.1:{port}"
    paths = [
        f"/agent-cards/acd.public.{secret}",
        f"/agent-cards/acd.public.{secret}/.well-known/agent-card.json",
        f"//agent-cards/acd%2Epublic.{secret}",
        f"/cabinet/setup?token={secret}",
        f"/cabinet/join?token={secret}",
        f"/partner/invitation?token={secret}",
    ]
    with nginx(tmp_path, port, upstream_port=free_port()) as certificate:
        trusting = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=certificate))
        browser = urllib.request.build_opener(trusting, urllib.request.ProxyHandler({}))
        for path in paths:
            with pytest.raises(urllib.error.HTTPError, match="502"):
                browser.open(urllib.request.Request(origin + path, headers={"Referer": origin + path}))

    logged = "".join(log.read_text() for log in tmp_path.glob("*.log"))
    assert logged.count('" 502 ') == len(paths)
    assert secret not in logged
