"""Rows that only a fault leaves behind. They are in a team of their own, whose replies are not recorded."""

from freeze.database import Database
from freeze.filling import add_team
from rig import web
from rig.door import piece_of
from rig.installation import Installation, Server
from rig.provider import Provider
from rig.web import Json


def leave_unfinished_work(installation: Installation, server: Server, database: Database, provider: Provider) -> Json:
    """Kills the server with an erasure that it could not finish, and a turn that is running."""
    owner = add_team(installation, server.url, "unlucky@example.com", "Unlucky")
    erased = owner.open_door(owner.create_agent("Erased")).through(server.url).send("Forget this.").completed()
    [conversation] = owner.call("GET", "/conversations")["items"]
    # A foreign key makes the database refuse the deletion.
    database.run("CREATE TABLE hold (task uuid REFERENCES tasks (id))")
    database.run("INSERT INTO hold SELECT id FROM tasks")
    web.request("DELETE", f"{server.url}/conversations/{conversation['id']}", headers=owner.headers)

    door = owner.open_door(owner.create_model_agent("Interrupted", provider.base_url)).through(server.url)
    stream = door.stream("slow")
    running = next(stream)["task"]
    next(event for event in stream if piece_of(event))
    server.kill()
    database.run("DROP TABLE hold")
    return {"token": owner.token, "erased_task": erased.id, "running_task": running["id"]}
