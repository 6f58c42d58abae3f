"""The Python SDK's verifier, 0.3 or 1.x. Reads {"keys": […], "cards": {name: card}} and prints {name: accepted}."""

import json
import sys

import jwt
from a2a import types as a2a_types
from a2a.client import card_resolver
from a2a.utils import signing

given = json.load(sys.stdin)
keys = jwt.PyJWKSet(given["keys"])
# What each generation's resolver does with the JSON that it has fetched.
parse = vars(card_resolver).get("parse_agent_card") or vars(a2a_types)["AgentCard"].model_validate


def key_of(kid: str | None, _jku: str | None) -> jwt.PyJWK:
    for key in keys.keys:
        if key.key_id == kid:
            return key
    # The SDK goes on to the next signature after this error, but not after a KeyError.
    raise jwt.PyJWKError(f"no key {kid}")


def is_accepted(card: object) -> bool:
    try:
        signing.create_signature_verifier(key_of, ["ES256"])(parse(card))
    except signing.SignatureVerificationError:
        return False
    return True


print(json.dumps({name: is_accepted(card) for name, card in given["cards"].items()}))
