"""What the manual says to type, and where it points. The worked examples are run in `e2e`."""

import re
import shlex

import click
import pytest

from hearts_client.cli.program import hearts
from hearts_client.session.preferences import PREFERENCES
from hearts_protocol.errors import Code
from hearts_protocol.game.rules import OPTIONS, PRESETS
from hearts_server.config.settings import SETTINGS, configure
from tests import reference
from tests.support.processes import ROOT

PAGES = {file: file.read_text("utf-8") for file in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}
every_page = pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)


def reference_page(name):
    return PAGES[reference.FOLDER / name]


def defaults_in(page):
    """Return the first two cells of each row in the page's tables of defaults."""
    tables = re.findall(r"^\| \w+ \| default \|.*?\n\n", reference_page(page) + "\n", re.M | re.S)
    rows = re.findall(r"^\| `(\w+)` \|([^|]*)\|", "".join(tables), re.M)
    return {name: default.strip(" `").lower() for name, default in rows}


@every_page
def test_every_command_and_flag_exists(file):
    for inline, on_a_line in re.findall(
        r"`hearts ([^`]+)`|^(?: *|\$ )hearts (-.+|\w+ [^`]+?)$", PAGES[file], re.M
    ):
        words, command = shlex.split(inline or on_a_line, comments=True), hearts
        words = ["play", *words] if words[0].startswith("-") else words
        while isinstance(command, click.Group) and words and words[0] != "--help":
            command = command.commands[words.pop(0)]
        flags = {flag for each in command.params for flag in each.opts} | {"--help"}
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
        re.search(r"\[house\].*?(?=```)", reference_page("settings.md"), re.S)[0]
    )
    assert configure({}, tmp_path / "config.toml", {}).house["shark"][1] == "engine"


def test_the_recipe_gives_the_servers_user_a_home_and_leaves_the_gateway_to_the_server():
    """Cronie runs no job for a user whose home is missing. The unit's StateDirectory makes this one."""
    unit = (ROOT / "server/hearts.service").read_text("utf-8").splitlines()
    (home,) = re.findall(r"useradd .*--home-dir (\S+)", PAGES[ROOT / "docs/hosting.md"])
    assert {f"StateDirectory={home.removeprefix('/var/lib/')}", "KillMode=mixed"} <= set(unit)


@pytest.mark.parametrize("name", reference.PAGES)
def test_a_generated_page_is_up_to_date(name):
    assert reference_page(name) == reference.PAGES[name]()


@pytest.mark.parametrize(
    ("page", "declared"), [("settings.md", SETTINGS), ("rules.md", OPTIONS), ("client.md", PREFERENCES)]
)
def test_a_table_of_defaults_has_just_what_is_declared(page, declared):
    in_words = {"yes": "true", "no": "false", "your login": "", "see below": "none"}
    documented = {name: in_words.get(default, default) for name, default in defaults_in(page).items()}
    assert documented == {name: str(each.default).lower() for name, each in declared.items()}


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_listed_for_bots_and_is_in_the_rules_with_what_it_sets(name):
    assert f"| `{name}` |" in PAGES[ROOT / "docs/protocol.md"]
    (row,) = re.findall(rf"^\| `{name}` \|(.*)", reference_page("rules.md"), re.M)
    declared = {(option, str(value).lower()) for option, value in PRESETS[name].options.items()}
    assert set(re.findall(r"`(\w+)=(.+?)`", row)) == declared


def test_every_error_code_is_documented():
    assert [code for code in Code if f"`{code}`" not in reference_page("messages.md")] == []


def test_the_readme_leads_to_every_page():
    links = {(ROOT / path).resolve() for path in re.findall(r"\]\(([^)#]+)", PAGES[ROOT / "README.md"])}
    assert PAGES.keys() - links == {ROOT / "README.md"}
