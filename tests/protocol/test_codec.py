from random import Random

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearts_protocol.errors import Refusal
from hearts_protocol.game import events
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import Card
from hearts_protocol.game.rules import Rules, resolve_rules
from hearts_protocol.game.view import Occupant, project
from hearts_protocol.limits import LineSplitter
from hearts_protocol.text import printable
from hearts_protocol.wire import commands
from hearts_protocol.wire.codec import decode_answer, decode_command, decode_message, encode
from hearts_protocol.wire.converter import converter
from hearts_protocol.wire.messages import Error, Prompt, Update
from tests.support.positions import dealt, random_options
from tests.support.venue import Venue, play_out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (b'{"type":"hello"', "not JSON"),
        (b'{"type":"hello","name":"\xff"}', "UTF-8"),
        (b"[" * 5000, "not JSON"),
        (b"[1]", "must be a JSON object"),
        (b"{}", "type is missing"),
        (b'{"type":"hello"}', "versions is missing"),
        (b'{"type":"hello","versions":1}', "versions must be a list, not 1"),
        (b'{"type":"hello","versions":["1"]}', 'versions has an item that must be a whole number, not "1"'),
        (b'{"type":"hello","versions":[1],"name":7}', "name must be a string, not 7"),
        (b'{"type":"hello","versions":[1],"kind":"cat"}', 'kind must be "human" or "bot"'),
        (b'{"type":"move","prompt":"3","choice":[]}', 'prompt must be a whole number, not "3"'),
        (b'{"type":"move","prompt":3.5,"choice":[]}', "prompt must be a whole number"),
        (b'{"type":"move","prompt":true,"choice":[]}', "prompt must be a whole number, not true"),
        (b'{"type":"move","prompt":3,"choice":"QS"}', "choice must be a list"),
        (b'{"type":"move","prompt":3,"choice":[null]}', "choice has an item that must be a string, not null"),
        (b'{"type":"create","autostart":"false"}', "autostart must be true or false"),
        (b'{"type":"create","rules":[]}', "rules must be an object"),
        (b'{"type":"join","seat":"1"}', "seat must be a whole number"),
        (b'{"type":"start","id":{}}', "id must be"),
    ],
)
def test_a_malformed_line_is_explained_and_nothing_is_coerced(line, words):
    error = decode_command(line)
    assert (error.code, error.fatal) == ("malformed", False)
    assert words in error.message


def test_an_unknown_command_suggests_the_nearest_and_echoes_the_id():
    error = decode_command(b'{"type":"jion","id":"a"}')
    assert (error.code, error.id) == ("unknown_type", "a")
    assert "Did you mean join?" in error.message


def test_unknown_fields_are_ignored():
    assert decode_command(b'{"type":"join","colour":"red"}') == commands.Join()


json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


@given(st.data(), st.sampled_from(commands.COMMANDS))
def test_any_json_gives_a_command_or_a_printable_error(data, cls):
    names = st.sampled_from([field.name for field in cls.__attrs_attrs__])
    fields = data.draw(st.dictionaries(names, json_values))
    result = decode_command(orjson.dumps({"type": cls.__name__.lower(), **fields}))
    assert isinstance(result, cls) or (
        isinstance(result, Error) and printable(result.message) == result.message
    )


@pytest.mark.parametrize("seed", range(4))
def test_every_line_of_a_game_reads_back_as_it_was_written(seed):
    (ada,) = Venue(seed).table(1, **random_options(Random(seed), hands=1))
    play_out([ada])
    assert [encode(decode_message(line)) for line in ada.lines] == ada.lines


@pytest.mark.parametrize("seed", range(20))
def test_a_views_rules_are_valid_for_a_new_table(seed):
    options = random_options(Random(seed))
    (ada,) = Venue().table(1, **options)
    assert resolve_rules(ada.view["rules"]) == Rules(**options)


def test_a_client_reads_past_what_only_a_newer_server_knows():
    (ada,) = Venue().table(1, players=3, odd_cards="kitty")
    update = ada.last("update") | {"weather": "fine", "events": [{"type": "sneezed"}]}
    update["view"]["rules"] |= {"jokers": 2, "moon": "double", "odd_cards": "widow"}
    update["view"]["phase"] = update["prompt"]["kind"] = "bidding"
    message = decode_message(orjson.dumps(update))
    assert (message.events, message.view.rules) == ((events.UnknownEvent(),), Rules(players=3))
    assert isinstance(message.prompt.options[0], Card)
    assert decode_message(b'{"type":"fireworks"}') is None


def test_a_server_cannot_send_escape_codes_to_a_terminal():
    line = b'{"type":"error","code":"x","fatal":false,"message":"a\\u001b]0;b\\u0007\\u202e"}'
    assert decode_message(line).message == "a]0;b"


@pytest.mark.parametrize(
    "answer",
    [
        '"prompt":8,"choice":["2C","3C"]',
        *(f'"prompt":7,"choice":{c}' for c in ('["2C"]', '["2C","2c"]', '["2C","AS"]')),
    ],
)
def test_an_engines_answer_must_fit_its_prompt(answer):
    prompt = Prompt(7, "pass", 2, ("2C", "3C", "4C"))
    assert decode_answer(b'{"type":"move","prompt":7,"choice":["4c","2C"]}', prompt) == ("4C", "2C")
    with pytest.raises(Refusal):
        decode_answer(f'{{"type":"move",{answer}}}'.encode(), prompt)


@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_lines_are_the_same_however_the_bytes_arrive(size):
    data, splitter = b"abcd\r\n\n  \r\nef\ng", LineSplitter(4)
    lines = [line for at in range(0, len(data), size) for line in splitter.feed(data[at : at + size])]
    assert [line.strip() for line in lines] == [b"abcd", b"ef"]


def test_a_long_line_is_refused_before_it_ends_and_after_the_lines_before_it():
    lines = LineSplitter(4).feed(b"ok\nabcde")
    assert next(lines) == b"ok"
    with pytest.raises(Refusal, match="at most 4 bytes"):
        next(lines)


@pytest.mark.parametrize("seed", range(6))
def test_an_update_is_written_just_as_the_converter_would_write_it(seed):
    chance = Random(seed)
    game = dealt(seed, **random_options(chance, hands=1))
    while game.turn:
        asked = engine.decision(game, seat := game.turn[0])
        game, events = engine.move(game, seat, chance.sample(asked.options, asked.count))
        update = Update("k", events, project(game, seat, (Occupant("Ada"), None)), Prompt(1, *asked))
        expected = orjson.dumps({"type": "update", **converter.unstructure(update)})
        assert orjson.loads(encode(update)) == orjson.loads(expected)


@pytest.mark.parametrize(
    "choice", ['["QS"]', '["qs"]', '["add"]', '["2C","3C"]', "[]", "[7]", '[["QS"]]', '"QS"']
)
@pytest.mark.parametrize("prompt", ["3", "true", '"3"', "3.0"])
def test_the_quick_way_to_read_a_move_gives_what_the_converter_does(prompt, choice):
    line = f'{{"type":"move","prompt":{prompt},"choice":{choice}'.encode()
    assert decode_command(line + b"}") == decode_command(line + b',"extra":1}')
