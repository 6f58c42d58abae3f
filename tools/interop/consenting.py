"""The person in an OAuth flow, who signs in on the partner's page and presses Allow. It needs no packages."""

import html
import re
import sys
from urllib.parse import urlencode, urljoin

from rig import web


def allow(address: str, key: str) -> str:
    """Follows an app's authorization address, and returns the one that the browser is sent back to."""
    while (reply := web.request("GET", address)).status in (302, 303):
        address = urljoin(address, reply.headers["Location"])
    cookie = {"Cookie": _submit(reply, {"key": key}, {}).headers["Set-Cookie"].partition(";")[0]}
    return str(_submit(web.request("GET", address, headers=cookie), {}, cookie).json()["destination"])


def _submit(page: web.Reply, typed: dict[str, str], headers: dict[str, str]) -> web.Reply:
    """Sends the page's only form."""
    text = page.ok().body.decode()
    [action] = re.findall(r'<form[^>]* action="([^"]+)"', text)
    hidden = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', text)
    fields = urlencode({name: html.unescape(value) for name, value in hidden} | typed).encode()
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    return web.request("POST", urljoin(page.url, action), fields, form | headers).ok()


if __name__ == "__main__":
    print(allow(sys.argv[1], sys.stdin.read()))
