"""Every message that the troubleshooting page quotes is provoked here."""

import json
import os
import shlex
import sys
from functools import partial
from pathlib import Path

import pytest

from redraft.frontends.cli import status_of
from redraft.models import entailment
from redraft.sandbox import Sandbox
from tests.support.loopback import Loopback, Response, error
from tests.support.manual import ROOT, blocks, shows
from tests.support.projects import write
from tests.support.script import CLEAN, fenced

QUOTED = [text for _, text in blocks("docs/troubleshooting.md", "text")]
FILES = {path.name: path.read_text() for path in ROOT.glob("examples/*.*")} | {
    "test_area.py": "import shapely\nimport cart\ndef test_area():\n    assert cart.shipping(1)\n",
    "test_build.py": "import subprocess\nimport cart\ndef test_build():\n    subprocess.run(['true'])\n",
    "old.py": "import os\ndef listing():\n    return os.popen('ls').read()\n",
    "new.py": "import os\ndef listing():\n    return os.popen('ls -a').read()\n",
    "old.js": "export const last = (n) => n;\n",
    "new.js": "export const last = (n) => n - 1;\n",
    "prompts.csv": "prompt\nExplain tides.\n",
}
APPROVAL = json.dumps(CLEAN | {"has_errors": False, "is_efficient": True})


def no_local_extra(monkeypatch):
    monkeypatch.setattr("redraft.models.local.model.find_spec", lambda name: None)


def without_a_reader(monkeypatch):
    write({"old.md": "We will repair the pier.", "new.md": "We will mend the pier."})
    monkeypatch.setattr(entailment, "reader", entailment.process.reader)


def no_landlock(monkeypatch):
    if sys.platform != "linux":
        pytest.skip("Landlock is Linux's")
    monkeypatch.setattr("redraft.code.examine.lab.Sandbox", partial(Sandbox, landlock=0))


def polish_text(_):
    Path("polish.txt").write_bytes("Żółć gęślą jaźń, to jest zdanie po polsku.".encode("cp1250"))


def damaged_journal(_):
    Path(os.environ["REDRAFT_HOME"], "journal.sqlite3").write_bytes(b"Not a database. " * 100)


# Some words of the message: the command, then the model's replies and what else brings it about.
CAUSES = {
    "[local] extra": ("text Bees --model local", no_local_extra),
    "cannot be confined": ("code 'Write double(n).'", no_landlock),
    "Unknown model": ("text Bees --model llama3.2",),
    "refused access": ("text Bees", error(401, "Incorrect API key provided")),
    "limiting the rate": ("text Bees", *[error(429, "Rate limit reached")] * 6),
    "output limit": ("text Bees", Response("", finish="length")),
    "cannot be enforced": ("text Bees --model ollama:llama3.2 --budget-usd 1",),
    "needs the module": ("check cart.py --tests test_area.py",),
    "start a process": ("check cart.py --tests test_build.py",),
    "could not be run": ("check old.js --test-command no-such-runner",),
    "behaviour changed": ("compare cart.py cart_tidied.py",),
    "sandbox withholds": ("compare old.py new.py",),
    "has seen the new code": ("compare old.js new.js",),
    "meaning may differ": ("compare notice.md notice_cut.md",),
    "no model read": ("compare old.md new.md", without_a_reader),
    "draft was kept": ("code --draft cart.py --in-place --rounds 1", APPROVAL, fenced(FILES["cart.py"])),
    "was read as": ("check polish.txt", polish_text),
    "has no request": ("batch prompts.csv",),
    "The journal": ("text Bees", damaged_journal),
}


def test_each_message_has_one_cause():
    assert [[words for words in CAUSES if words in text] for text in QUOTED] == [[words] for words in CAUSES]


@pytest.mark.parametrize("words", CAUSES)
def test_the_product_still_says_it(words, monkeypatch, capsys):
    command, *causes = CAUSES[words]
    write(FILES)
    for prepare in filter(callable, causes):
        prepare(monkeypatch)
    with Loopback(*(cause for cause in causes if not callable(cause))) as server:
        monkeypatch.setenv("OPENAI_API_KEY", "a-key-for-tests")
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OLLAMA_BASE_URL", server.url)
        status_of(shlex.split(command))
    output = "".join(capsys.readouterr())
    assert shows(output, next(text for text in QUOTED if words in text)), output
