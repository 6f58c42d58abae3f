"""What docs/deployment.md says about certificates of one's own authority."""

import json
import ssl
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from rig import web
from rig.door import COMPLETED
from rig.installation import Installation, running
from rig.postgres import Postgres
from rig.process import output_of
from rig.provider import Provider
from rig.relay import Relay


@dataclass(frozen=True)
class Issued:
    authority: Path
    certificate: Path
    key: Path

    def for_server(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, self.key)
        return context


@pytest.fixture
def issued(tmp_path: Path) -> Issued:
    """A new authority, and its certificate for 127.0.0.1."""
    files, signer = Issued(tmp_path / "ca.pem", tmp_path / "server.crt", tmp_path / "server.key"), tmp_path / "ca.key"
    new = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    output_of([*new, "-subj", "/CN=Private CA", "-keyout", signer, "-out", files.authority])
    leaf = ["-subj", "/CN=server", "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    output_of([*new, *leaf, "-CA", files.authority, "-CAkey", signer, "-keyout", files.key, "-out", files.certificate])
    return files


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


class SecuredAgent(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        modes = {"defaultInputModes": ["text/plain"], "defaultOutputModes": ["text/plain"]}
        card = {"name": "Billing", "description": "Bills.", "version": "1.0.0", "capabilities": {}, "skills": []}
        self.reply({**card, **modes, "protocolVersion": "0.3.0", "url": f"https://{self.headers['Host']}/rpc"})

    def do_POST(self) -> None:
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        said = {"kind": "message", "role": "agent", "messageId": "1", "parts": [{"kind": "text", "text": "Paid."}]}
        self.reply({"jsonrpc": "2.0", "id": call["id"], "result": said})

    def reply(self, document: web.Json) -> None:
        body = json.dumps(document).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_an_upstream_agent_is_verified_against_the_file_in_ssl_cert_file(
    issued: Issued, monkeypatch: pytest.MonkeyPatch
) -> None:
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), SecuredAgent) as agent,
        Relay(agent.server_port, tls=issued.for_server()) as secured,
    ):
        threading.Thread(target=agent.serve_forever, daemon=True).start()
        address = f"https://127.0.0.1:{secured.port}"
        try:
            with running() as (_, _, owner), pytest.raises(web.RefusedError, match="certificate"):
                owner.create("/counterparties", url=address)
            monkeypatch.setenv("SSL_CERT_FILE", str(issued.authority))
            with running() as (_, _, owner):
                engine = {"kind": "upstream", "counterparty": owner.create("/counterparties", url=address)}
                assert owner.open_door(owner.create_agent("Billing", engine=engine)).send("Paid?").answer == "Paid."
        finally:
            agent.shutdown()
