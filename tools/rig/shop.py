"""The agent that loads are aimed at: the peers' five skills, and a lookup that answers 400 bytes in 20 sentences."""

import json

from rig.owner import Owner
from rig.places import TOOLS
from rig.provider import ANSWER

QUESTION = "What is the answer about my order status?"


def create(owner: Owner) -> str:
    card = json.loads((TOOLS / "bench/peers/card.json").read_text())
    agent = owner.create_agent(card["name"], description=card["description"])
    first, *others = card["skills"]
    owner.teach(agent, first["name"], first["description"], ANSWER)
    for skill in others:
        owner.teach(agent, skill["name"], skill["description"], skill["description"])
    return agent
