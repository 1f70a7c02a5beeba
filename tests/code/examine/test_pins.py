import random

import pytest

from redraft.code.examine.pins import changed_pins

LOCK = (
    '[[package]]\nname = "own"\nversion = "{}"\nsource = {{ editable = "." }}\n'
    '[[package]]\nname = "a"\nversion = "{}"\n'
)
FILES = {
    "requirements-dev.txt": "# Version {}\nA_b[c]=={} ; python_version > '3'\n",
    "pyproject.toml": '[project]\nversion = "{}"\noptional-dependencies.x = ["a>={}"]\n',
    "poetry/pyproject.toml": '[tool.poetry]\nversion = "{}"\ndependencies.a = {{version = "^{}"}}\n',
    "setup.py": 'setup(version="{}", install_requires=["a=={}"])',
    "package.json": '{{"version": "{}", "devDependencies": {{"a": "~{}"}}}}',
    "uv.lock": LOCK,
}


@pytest.mark.parametrize("path", FILES)
def test_a_dependencys_version_is_a_pin_and_the_projects_own_is_not(path):
    text = FILES[path].format
    assert len(changed_pins(path, text(1, 1), text(1, 2))) == 1
    assert changed_pins(path, text(1, 1), text(2, 1)) == []


def test_a_dependency_that_only_comes_or_goes_is_no_changed_pin():
    assert changed_pins("requirements.txt", "a==1\nb==1\n", "b==1\r\nc==2\r\n") == []


def test_a_damaged_file_raises_nothing():
    rng = random.Random(1)
    for path, form in list(FILES.items()) * 50:
        text = form.format(1, 1)
        cut = rng.randrange(len(text))
        assert isinstance(changed_pins(path, text, text[:cut] + rng.choice('[{"=\0') + text[cut + 1 :]), list)
