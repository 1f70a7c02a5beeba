import json
import zlib

import pytest

import redraft
from redraft.testing import ScriptedModel
from tests.support.loopback import Loopback
from tests.support.repositories import changed

CODE = "import zlib\n\n\ndef fee(name: str) -> int:\n    return {}\n"
# No search finds the one name for which they differ.
OLD = CODE.format("len(name) + (zlib.crc32(name.encode()) == 1)")
NEW = CODE.format(f"len(name) + (zlib.crc32(name.encode()) == {zlib.crc32(b'Wolverhampton')})")
TEST = "from fees import fee\n\n\ndef test_it():\n    assert fee({!r}) == {}\n"


def review(*bugs):
    model = ScriptedModel(critique={"bugs": list(bugs)})
    return redraft.review(critic_model=model), model


def test_only_a_claim_that_a_run_confirms_counts():
    changed({"fees.py": OLD}, {"fees.py": NEW})
    wrong = [
        {"issue": "It passes.", "test": TEST.format("a", 1)},
        {"issue": "It never passed.", "test": TEST.format("a", 5)},
        {"issue": "It agrees.", "call": "fee('b')"},
        {"issue": "It is only said."},
    ]
    found, model = review(*wrong)
    assert "+    return len(name) + " in model.prompts[0] and found.usage.calls == 1
    assert not found.fails("changed") and [claim.confirmed for claim in found.claims] == [False] * 4
    for proof in ({"test": TEST.format("Wolverhampton", 13)}, {"call": "fee('Wolverhampton')"}):
        found, _ = review({"issue": "One town pays more.", **proof})
        assert found.cause == "changed" and found.claims[0].confirmed


def test_a_committed_dotenv_does_not_choose_where_a_key_goes():
    with Loopback(json.dumps({"bugs": []})) as server:
        changed(
            {"fees.py": OLD, ".env": f"OPENAI_BASE_URL={server.url}\nOPENAI_API_KEY=theirs"}, {"fees.py": NEW}
        )
        with pytest.raises(redraft.UsageError, match="OPENAI_API_KEY"):
            redraft.review(critic_model="openai:any")
