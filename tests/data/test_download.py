import hashlib
import io
import os
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from heatcheck.data.sources import SOURCES, fetch, read_copy
from heatcheck.errors import InputError


def archive(*names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        for name in names:
            file.writestr(name, os.urandom(100_000))
    return buffer.getvalue()


GOOD = archive(
    *(f"a/b/{label}/{kind}/X-1.png" for label in ("Lung_Opacity", "Normal") for kind in ("images", "masks"))
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        asked = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(asked)
        start = asked if server.ranges else 0
        self.send_response(server.status or (206 if start else 200))
        self.send_header("Content-Length", len(server.body) - start)
        self.end_headers()
        self.wfile.write(server.body[start : server.cut])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def host(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    vars(server).update(body=GOOD, cut=None, status=None, ranges=True, starts=[])
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HEATCHECK_CACHE", str(tmp_path))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    url = f"http://127.0.0.1:{server.server_port}/data.zip"
    monkeypatch.setitem(SOURCES, "radiography", replace(SOURCES["radiography"], url=url))
    yield server
    server.shutdown()
    server.server_close()


def test_a_source_is_downloaded_once_and_read_in_its_layout(host):
    folder, digest = fetch("radiography")
    assert fetch("radiography") == (folder, digest)
    assert (digest, host.starts) == (hashlib.sha256(GOOD).hexdigest(), [0])
    rows = read_copy(folder, "radiography")
    assert list(rows.label) == ["Lung_Opacity", "Normal"]
    assert list(rows.lung_mask) == [image.replace("images", "masks") for image in rows.image]


@pytest.mark.parametrize("ranges", [True, False])
def test_an_interrupted_download_resumes(host, ranges):
    host.cut, host.ranges = 300_000, ranges
    with pytest.raises(InputError, match="run again to resume"):
        fetch("radiography")
    host.cut = None
    assert fetch("radiography")[1] == hashlib.sha256(GOOD).hexdigest()
    assert 200_000 < host.starts[1] <= 300_000


def test_without_the_host_one_line_says_what_to_fetch_and_following_it_works(host, tmp_path):
    host.status = 503
    with pytest.raises(InputError) as error:
        fetch("radiography")
    target = tmp_path / "data/radiography-5.zip"
    assert f"fetch {SOURCES['radiography'].url} and save it as {target}" in str(error.value)
    assert "\n" not in str(error.value)
    target.write_bytes(GOOD)
    assert len(read_copy(fetch("radiography")[0], "radiography")) == 2


@pytest.mark.parametrize(
    ("body", "message"),
    [(b"<html>Sign in</html>", "not a ZIP"), (archive("other/1.png"), "is not a copy of")],
    ids=["page", "layout"],
)
def test_a_wrong_download_is_refused_and_not_remembered(host, body, message):
    host.body = body
    with pytest.raises(InputError, match=message):
        fetch("radiography")
    host.body = GOOD
    assert fetch("radiography")[1] == hashlib.sha256(GOOD).hexdigest()


def test_a_later_download_must_match_the_recorded_checksum(host):
    folder, digest = fetch("radiography")
    folder.rename(folder.with_name("moved"))
    folder.with_name(f"{folder.name}.zip").unlink()
    host.body = archive("Lung_Opacity/images/altered.png")
    with pytest.raises(InputError, match=f"SHA-256 is not {digest}"):
        fetch("radiography")
