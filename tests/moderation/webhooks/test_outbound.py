"""These only judge addresses. Nothing here opens a connection or asks a name server."""

import pytest

from moderation.webhooks import outbound

PRIVATE = """
    127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 192.0.0.100 198.18.0.1
    224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1%1 fc00::1 fd00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1 ::ffff:a00:1
    ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1
"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_a_private_address_is_not_allowed(address):
    assert not outbound.allowed("hooks.example", address, [])


@pytest.mark.parametrize("address", ["11.1.1.1", "172.32.0.1", "2600::1", "::ffff:11.1.1.1", "64:ff9b::11.1.1.1"])
def test_a_public_address_is_allowed(address):
    assert outbound.allowed("hooks.example", address, [])


@pytest.mark.parametrize(
    ("host", "address", "expected"),
    [
        ("any.example", "10.1.2.3", True),
        ("any.example", "::ffff:10.1.2.3", True),
        ("any.example", "10.2.0.1", False),
        ("any.example", "fd00::7", True),
        ("inside.example.", "192.168.0.9", True),
        ("not.inside.example", "192.168.0.9", False),
    ],
)
def test_the_operator_opens_just_what_they_name(host, address, expected):
    assert outbound.allowed(host, address, ["10.1.0.0/16", "fd00::7", "Inside.example"]) is expected


@pytest.mark.parametrize(
    "host", ["localhost", "127.1", "2130706433", "0x7f.1", "0177.0.0.1", "0", "[::ffff:7f00:1]", "①②⑦。０。０。１"]
)
def test_an_odd_spelling_of_loopback_is_seen_through(host):
    with pytest.raises(outbound.Unreachable, match="private"):
        outbound.check(f"http://{host}/")


@pytest.mark.parametrize(
    "url",
    [
        *("", "a.example", "file:///x", "ftp://a.example", "http://", "http://[", "http://a..example"),
        *("http://me@a.example", "http://a.example:99999", "http://a.example/\r\nX: y", "http://a.example/ b"),
    ],
)
def test_only_a_plain_http_address_is_taken(url):
    with pytest.raises(outbound.Unreachable, match="starts with https"):
        outbound.parse(url)
