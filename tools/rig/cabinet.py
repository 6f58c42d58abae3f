"""The cabinet as a signed-in browser uses it."""

from urllib.parse import urlencode

from rig import web
from rig.installation import EMAIL, PASSWORD


def submit(origin: str, action: str, fields: dict[str, str], headers: dict[str, str] | None = None) -> web.Reply:
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Origin": origin, **(headers or {})}
    return web.request("POST", f"{origin}/cabinet/do/{action}", urlencode(fields).encode(), headers).ok()


class Cabinet:
    def __init__(self, origin: str, email: str = EMAIL) -> None:
        self.origin = origin
        signed_in = submit(origin, "auth/sign-in", {"email": email, "password": PASSWORD})
        self.headers = {"Cookie": signed_in.headers["Set-Cookie"].partition(";")[0]}
        # The path that the team's pages are beneath.
        self.team = web.request("GET", f"{origin}/cabinet", headers=self.headers).headers["Location"]

    def page(self, path: str) -> str:
        return web.request("GET", self.origin + path, headers=self.headers).ok().body.decode()

    def sign_out(self) -> None:
        submit(self.origin, "auth/sign-out", {}, self.headers)
