"""A throwaway certificate authority."""

import ssl
from dataclasses import dataclass
from pathlib import Path

from rig.process import output_of


@dataclass(frozen=True)
class Issued:
    authority: Path
    certificate: Path
    key: Path

    def for_server(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, self.key)
        return context


def issue(folder: Path) -> Issued:
    """A new authority, and its certificate for 127.0.0.1 and localhost."""
    files, signer = Issued(folder / "ca.pem", folder / "server.crt", folder / "server.key"), folder / "ca.key"
    new = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    output_of([*new, "-subj", "/CN=Private CA", "-keyout", signer, "-out", files.authority])
    names = "subjectAltName=IP:127.0.0.1,DNS:localhost"
    leaf = ["-subj", "/CN=server", "-addext", names, "-addext", "basicConstraints=CA:FALSE"]
    output_of([*new, *leaf, "-CA", files.authority, "-CAkey", signer, "-keyout", files.key, "-out", files.certificate])
    return files
