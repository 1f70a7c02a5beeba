"""What the requirements must allow, as far as can be told without a network."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}
LINUX = {"sys_platform": "linux", "platform_machine": "x86_64"}


def needed(extra, platform):
    lines = PROJECT["optional-dependencies"][extra] if extra else PROJECT["dependencies"]
    found = {}
    for requirement in map(Requirement, lines):
        if requirement.marker and not requirement.marker.evaluate(platform):
            continue
        if requirement.name != "redraft":
            found[requirement.name] = requirement.specifier
            continue
        for other in requirement.extras:
            found |= needed(other, platform)
    return found


def test_an_intel_mac_is_asked_for_nothing_that_lacks_a_wheel():
    mac, linux = needed("all", INTEL_MAC), needed("all", LINUX)
    assert "ray" not in mac and "49.0.0" not in mac["cryptography"]
    assert "ray" in linux and "cryptography" not in linux


@pytest.mark.parametrize(("name", "version"), [("rich", "13.9.4"), ("huggingface-hub", "1.27.0")])
def test_what_colab_cannot_upgrade_is_accepted(name, version):
    assert version in (needed(None, LINUX) | needed("all", LINUX))[name]
