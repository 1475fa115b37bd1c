"""Our WebSocket client against an independent server."""

import contextlib
import shutil
import socket
import ssl
import subprocess

import pytest
from servers import TIMEOUT, FirstFree, in_background

import tenhertz
from tenhertz import _tls
from tenhertz._address import Address
from tenhertz._websocket import WebSocket


def connect(stack, url):
    return stack.enter_context(contextlib.closing(WebSocket(Address.parse(url))))


def echo(peer):
    for message in peer:
        peer.send(message)


def test_messages_of_every_length_class_cross_both_ways(stack, scripted):
    client = connect(stack, scripted(echo).url)
    for size in [0, 1, 125, 126, 127, 65535, 65536, 300_000]:
        text = ("é" * (size // 2)) + "x" * (size % 2)
        client.send(text)
        assert client.receive().decode() == text


def test_a_ping_between_fragments_is_answered(stack, scripted):
    def script(peer):
        def fragments():
            yield "one, "
            assert peer.ping().wait(TIMEOUT)
            yield "two"

        peer.send(fragments())

    client = connect(stack, scripted(script).url)
    assert client.receive() == b"one, two"
    with pytest.raises(ConnectionError, match="closed"):
        client.receive()


def test_a_silent_peer_is_pinged_and_then_given_up(stack, scripted):
    client = connect(stack, scripted(echo).url)
    client.close()
    client._socket, silent = socket.socketpair()
    client._socket.settimeout(0.01)
    with silent:
        with pytest.raises(socket.timeout):
            client.receive()
        assert silent.recv(1) == b"\x89"


def test_tls_checks_the_certificate(stack, scripted, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([shutil.which("openssl"), *request.split(), *names], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    url = scripted(echo, ssl=context).url
    with pytest.raises(tenhertz.BadUrlError, match="certificate"):
        connect(stack, url)

    monkeypatch.setattr(_tls, "_context", lambda: ssl.create_default_context(cafile=certificate))
    client = connect(stack, url)
    assert client.receive_now() is None
    client.send("a", "b")
    assert [client.receive(), client.receive()] == [b"a", b"b"]


def test_another_protocol_on_the_port_is_a_wrong_url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        settings = tenhertz.Settings(url=f"127.0.0.1:{listener.getsockname()[1]}")
        playing = in_background(tenhertz.play, FirstFree(), settings)
        with listener.accept()[0] as peer:
            peer.sendall(b"220 mail is ready\r\n")
            with pytest.raises(tenhertz.BadUrlError, match="does not speak HTTP"):
                playing.result(TIMEOUT)


@pytest.mark.parametrize(
    ("url", "home"),
    [
        ("localhost:29080", "http://localhost:29080"),
        (" HTTP://Example.org/ \r\n", "http://example.org"),
        ("ws://[::1]:8/api/client", "http://[::1]:8"),
        ("wss://example.org/games/api/client/", "https://example.org/games"),
    ],
)
def test_every_usual_form_of_url_is_read(url, home):
    assert str(Address.parse(url)) == home


@pytest.mark.parametrize("url", ["", "ftp://example.org", "http://", "host:port", "a b", "[::1"])
def test_a_malformed_url_is_named(url):
    with pytest.raises(tenhertz.BadUrlError, match="is not a URL"):
        Address.parse(url)
