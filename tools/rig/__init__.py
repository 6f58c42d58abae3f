"""Starts real Doorplate servers, and what they talk to, on loopback. It needs only the standard library.

with Installation() as installation, installation.serve() as server:
    owner = installation.first_owner(server)
    door = owner.open_door(owner.create_agent("Depot"))
    print(door.send("hello").answer)
"""
