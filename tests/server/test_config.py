import re
from contextlib import nullcontext

import pytest

from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import Rules, resolve_rules
from hearts_server.config.settings import configure
from tests.support.venue import HOUSE

CLEAN = 'name = "Café Zoë"\nport = 4000\nlan = true\ndurability = "full"\n'


@pytest.fixture
def read(tmp_path):
    def from_bytes(data, **typed):
        (tmp_path / "hearts.toml").write_bytes(data)
        return configure(HOUSE, tmp_path / "hearts.toml", typed)

    return from_bytes


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.rstrip(),
        '# mine\n Name = "Café Zoë"\nPORT = "4000"\nLan = "Yes"\nDurability = "Full"',
        CLEAN.replace("é", "e\u0301"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(read, saved):
    assert read(saved.encode()) == read(CLEAN.encode())
    assert read(saved.encode()).name == "Café Zoë"


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (b"max-conections = 5", '"max_conections". Did you mean max_connections?'),
        (b"port = 70000", "65,535"),
        (b"port = 1\nPort = 2", '"Port" is there twice'),
        (b"port = 1\nname = attic", "line 2"),
        ("name = “attic”".encode(), 'straight "quotes"'),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (b"[server]\nport = 1", '"server"'),
        (b'[house]\ntls_cert = "tls.pem"', "above the first [heading]"),
        (b"[presets.gran]\nport = 1", "above the first [heading]"),
        (b"#" * (2 << 20), "at most 1 MiB"),
        (b"a." * 400_000 + b"a = 1", "Line 1 has over 200 full stops"),
    ],
    ids=range(12),
)
def test_anything_else_gets_a_message_that_names_the_file_and_the_cause(read, saved, words):
    with pytest.raises(Failure, match=rf"hearts\.toml.*{re.escape(words)}"):
        read(saved)


def test_a_bad_password_is_not_echoed(read):
    with pytest.raises(Failure) as caught:
        read(b"password = 987654")
    assert "987654" not in str(caught.value)


def test_a_password_that_is_not_text_is_refused(read):
    with pytest.raises(Failure, match="password has bytes that are not UTF-8"):
        read(b"", password="caf\udce9")


@pytest.mark.parametrize(
    ("saved", "stops"),
    [
        ("max_tabels = 5", ()),
        ("port = 70000", ()),
        ("dta = 'games'", ("data",)),
        ("[presets.ours]\ntaget = 5", ("presets",)),
        ("name = attic", ()),
        ("name = attic\ndata = 'games'\n[presets.ours]", ("presets",)),
        ("data = games", ("data",)),
        ("data = 'one'\ndata = 'other'", ("data",)),
        ("data_folder = 'games'", ("data",)),
        ("[house]\ndata = 'games'", ("data",)),
        ("[server]\ndata = 'games'", ("data",)),
    ],
)
def test_a_fault_stops_only_the_commands_that_need_that_key_and_the_rest_warn(tmp_path, capsys, saved, stops):
    (file := tmp_path / "hearts.toml").write_text(saved)
    assert configure({}, file, {}, needed=()).port == 26013
    assert re.match(r"hearts: warning: .*hearts\.toml", capsys.readouterr().err)
    for key in ("data", "presets"):
        with pytest.raises(Failure) if key in stops else nullcontext():
            configure({}, file, {}, needed=[key])


def test_what_is_typed_overrides_the_file_whose_paths_start_beside_it(read, tmp_path):
    config = read(b'port = 1\ndata = "games"\nlan = true', port="2", lan="no", name=None)
    assert (config.port, config.lan, config.data) == (2, False, str(tmp_path / "games"))


def test_a_file_names_presets_which_can_build_on_each_other(read):
    text = '[presets."Chez Zoé"]\npreset = "Omnibus"\nPass-Count = "2"\n'
    text += '[presets.quick]\npreset = "chez zoé"\ntarget = 50'
    rules = resolve_rules({"preset": "QUICK", "players": 3}, read(text.encode()).presets)
    assert rules == Rules(players=3, jack_of_diamonds=-10, pass_count=2, target=50)


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        ("[presets.ours]\ntaget = 5", '"ours": There is no option "taget". Did you mean target?'),
        ("[presets.ours]\nteams = true\nplayers = 3", "teams=true needs an even table"),
        ("[presets.Spot]\ntarget = 5", "That name is taken"),
        ("[presets]\ntarget = 5", "[presets.NAME]"),
        ("target = 5", "[presets.NAME]"),
    ],
)
def test_a_bad_preset_is_named_with_its_fault(read, saved, words):
    with pytest.raises(Failure, match=re.escape(words)):
        read(saved.encode())


@pytest.mark.parametrize(("text", "port"), [("off", None), ("None", None), ("0", 0)])
def test_ssh_that_is_switched_off_opens_no_port(text, port):
    assert configure({}, None, {"ssh": text}).ssh == port
