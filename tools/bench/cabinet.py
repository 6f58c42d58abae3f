"""The cabinet as a signed-in browser fetches it."""

from urllib.parse import urlencode

from rig import web
from rig.installation import EMAIL, PASSWORD


class Cabinet:
    def __init__(self, origin: str) -> None:
        self.origin = origin
        form = urlencode({"email": EMAIL, "password": PASSWORD}).encode()
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Origin": origin}
        signed_in = web.request("POST", f"{origin}/cabinet/do/auth/sign-in", form, headers).ok()
        self.headers = {"Cookie": signed_in.headers["Set-Cookie"].partition(";")[0]}
        # The path that the team's pages are beneath.
        self.team = web.request("GET", f"{origin}/cabinet", headers=self.headers).headers["Location"]

    def page(self, path: str) -> str:
        return web.request("GET", self.origin + path, headers=self.headers).ok().body.decode()
