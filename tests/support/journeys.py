"""A run against the loopback server whose replies depend on the prompt alone, so it can be cut anywhere."""

import json

from tests.support.loopback import Received, answer

REQUEST = "Describe how bees navigate."
RULES = ("--require", "include=compass", "--require", "include=dance")
DRAFTS = (
    "Bees find their way by the sun, and on dull days by polarised light.",
    "Bees use the sun as a compass, and on dull days they read polarised light.",
    "Bees use the sun as a compass, and a dance tells the hive where to fly.",
)


def reply(request: Received) -> str:
    """Each revision meets one more rule."""
    seen = [index for index, draft in enumerate(DRAFTS) if draft in request.prompt]
    if request.schema is None:
        return DRAFTS[min(max(seen, default=-1) + 1, len(DRAFTS) - 1)]
    said = json.loads(answer(request))
    if "problems" in said and max(seen) < len(DRAFTS) - 1:
        said["problems"] = [{"issue": "A word is missing.", "suggestion": "Add it.", "severity": "major"}]
    return json.dumps(said)


def arguments(url: str) -> list[str]:
    return ["text", REQUEST, *RULES, "--scores", "--model", "any", "--base-url", url, "--json"]
