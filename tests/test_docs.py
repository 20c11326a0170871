"""What the manual says to type, and where it points. The worked examples are run in `e2e`."""

import re
import shlex

import click
import pytest

from hearts_client.cli.program import hearts
from hearts_server.config.settings import configure
from tests import reference
from tests.support.processes import ROOT

PAGES = {file: file.read_text("utf-8") for file in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
every_page = pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)


@every_page
def test_every_command_and_flag_exists(file):
    for inline, on_a_line in re.findall(r"`hearts ([^`]+)`|^ *hearts (-.+|\w+ [^`]+?)$", PAGES[file], re.M):
        words, command = shlex.split(inline or on_a_line, comments=True), hearts
        words = ["play", *words] if words[0].startswith("-") else words
        while isinstance(command, click.Group) and words:
            command = command.commands[words.pop(0)]
        flags = {flag for each in command.params for flag in each.opts}
        assert {word for word in words if word.startswith("--")} <= flags


@every_page
def test_every_link_leads_somewhere(file):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[file]):
        target = (file.parent / path).resolve() if path else file
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[target], re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_example_of_a_house_bot_is_read(tmp_path):
    (tmp_path / "config.toml").write_text(
        re.search(r"\[house\].*?(?=```)", PAGES[ROOT / "docs/hosting.md"], re.S)[0]
    )
    assert configure({}, tmp_path / "config.toml", {}).house["shark"][1] == "engine"


def test_the_recipe_gives_the_servers_user_a_home_and_leaves_the_gateway_to_the_server():
    """Cronie runs no job for a user whose home is missing. The unit's StateDirectory makes this one."""
    unit = (ROOT / "server/hearts.service").read_text("utf-8").splitlines()
    (home,) = re.findall(r"useradd .*--home-dir (\S+)", PAGES[ROOT / "docs/hosting.md"])
    assert {f"StateDirectory={home.removeprefix('/var/lib/')}", "KillMode=mixed"} <= set(unit)


def test_the_list_of_keys_is_the_one_that_the_actions_make():
    assert reference.KEYS_PAGE.read_text(encoding="utf-8") == reference.keys_page()
