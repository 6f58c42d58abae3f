"""An owner's side: the management API."""

from dataclasses import dataclass

from rig import web
from rig.door import Door
from rig.web import Json

# Raised out of the way of a load, and still counted on every message.
GENEROUS_LIMITS = {"messages_per_minute": 10**9, "concurrent_tasks": 10**6, "monthly_tokens": 10**12}


@dataclass(frozen=True)
class Owner:
    origin: str
    token: str

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    def call(self, method: str, path: str, body: Json | bytes | None = None) -> Json:
        return web.request(method, self.origin + path, body, self.headers).json()

    def create(self, path: str, **fields: object) -> str:
        return str(self.call("POST", path, fields)["id"])

    def create_agent(self, name: str, **fields: object) -> str:
        return self.create("/agents", **{"name": name, "description": "Answers a shop's customers.", **fields})

    def create_model_agent(
        self, name: str, base_url: str, kind: str = "openai", model: str = "mock", *, is_tested: bool = False
    ) -> str:
        """The first reply of a model that is not tested does not stream."""
        connection = self.create("/connections", name=name, kind=kind, base_url=base_url, api_key="not-a-real-key")
        if is_tested:
            self.call("POST", f"/connections/{connection}/test", {"model": model})
        return self.create_agent(name, engine={"kind": "model", "connection": connection, "model": model})

    def create_upstream_agent(self, name: str, address: str) -> str:
        agent = self.create_agent(name)
        self.call("PUT", f"/agents/{agent}/upstream", {"url": address})
        return agent

    def teach(self, agent: str, name: str, description: str, body: str = "") -> str:
        skill = self.create("/skills", name=name, description=description, body=body)
        self.call("PUT", f"/agents/{agent}/skills/{skill}")
        return skill

    def create_partner(self, agent: str, name: str = "Partner") -> Json:
        return self.call("POST", "/partners", {"name": name, "agents": [agent], **GENEROUS_LIMITS})

    def issue_link(self, agent: str) -> str:
        return str(self.call("POST", f"/agents/{agent}/card-link")["url"])

    def open_door(self, agent: str, *, visibility: bool = False) -> Door:
        """Publishes the agent, and issues its link and a new partner's key."""
        self.call("POST", f"/agents/{agent}/channels/a2a")
        if visibility:
            self.call("PUT", f"/agents/{agent}/channels/a2a/access", {"visibility": True})
        key = self.create_partner(agent, f"Partner of {agent}")["key"]
        return Door(self.issue_link(agent), f"{self.origin}/a2a/v1/agents/{agent}", key)
