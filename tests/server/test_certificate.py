"""The server's own key, and an operator's certificate that is renewed."""

import pytest
import trustme

from hearts_protocol.errors import Failure
from hearts_server.config.certificate import Certificate
from hearts_server.config.settings import Config
from hearts_server.store import backups
from tests.support.systems import is_private
from tests.support.venue import HOUSE, Venue


def test_a_renewed_certificate_is_taken_up_and_a_broken_one_is_not(tmp_path, caplog):
    def renew():
        trustme.CA().issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(file)

    file = tmp_path / "tls.pem"
    renew()
    first = (
        certificate := Certificate(Config(house=HOUSE, tls_cert=str(file)), tmp_path / "own.pem")
    ).latest()
    file.write_text("half")
    assert (certificate.latest(), certificate.latest(), caplog.text.count("stays in use")) == (
        first,
        first,
        1,
    )
    renew()
    assert certificate.latest() is not first


def test_a_server_keeps_its_own_key_and_a_restore_brings_it_back(tmp_path):
    venue = Venue()
    key = venue.folder / backups.OWN_KEY
    first = Certificate(venue.config, key).fingerprint
    assert (Certificate(venue.config, key).fingerprint, is_private(key)) == (first, True)
    backups.back_up(venue.folder, tmp_path / "backup")
    (other := tmp_path / "new" / backups.OWN_KEY).parent.mkdir()
    assert (stranger := Certificate(venue.config, other).fingerprint) != first
    replaced = backups.restore(tmp_path / "backup", other.parent).replaced
    assert (Certificate(venue.config, other).fingerprint, is_private(other)) == (first, True)
    assert Certificate(venue.config, replaced / backups.OWN_KEY).fingerprint == stranger


def test_a_damaged_key_is_named_and_not_replaced(tmp_path):
    (key := tmp_path / backups.OWN_KEY).write_text("half")
    with pytest.raises(Failure, match=r"own-key\.pem.*restore a backup"):
        Certificate(Config(house=HOUSE), key)
    assert key.read_text() == "half"
