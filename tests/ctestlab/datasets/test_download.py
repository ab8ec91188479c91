import hashlib
import io
import os
import subprocess
import sys
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ctestlab.datasets import download, public, registry
from ctestlab.datasets.download import DataUnavailableError, Pin

CONTENT = b"passage\tlevel\n" * 100
PINS = {}
ARTICLES = {f"{number}.csv": b"article %d" % number for number in range(189)}


def archive():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in (ARTICLES | {"README": b"unwanted"}).items():
            member = tarfile.TarInfo(f"corpus/texts/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def public_file(name):
    return download.public_file(name, PINS[name])


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Pin ``file.tsv`` to a route of a loopback server, and return the routes asked for."""
    asked, release = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if self.path == "/silent":
                release.wait()
                return
            busy = self.path == "/swamped" or (self.path == "/busy" and len(asked) < 3)
            content = archive() if self.path.endswith(".tar.gz") else CONTENT
            self.send_response(429 if busy else 404 if self.path == "/missing" else 200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write({"/cut": CONTENT[:9], "/other": CONTENT[::-1]}.get(self.path, content))

        def do_CONNECT(self):
            self.send_error(407)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(download, "_RETRY", download._RETRY.new(backoff_factor=0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("CTESTLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CTESTLAB_DATA", str(tmp_path))

    def pin(route):
        url = f"http://127.0.0.1:{server.server_port}{route}"
        monkeypatch.setitem(PINS, "file.tsv", Pin(url, hashlib.sha256(CONTENT).hexdigest()))
        return asked

    yield pin
    release.set()
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once(serve):
    asked = serve("/whole")
    assert [public_file("file.tsv").read_bytes() for _ in range(2)] == [CONTENT, CONTENT]
    assert asked == ["/whole"]


def test_the_local_folder_comes_first(serve, tmp_path):
    asked = serve("/whole")
    (tmp_path / "file.tsv").write_bytes(CONTENT)
    assert public_file("file.tsv") == tmp_path / "file.tsv"
    assert asked == []


def test_a_changed_local_file_is_refused(serve, tmp_path):
    serve("/whole")
    (tmp_path / "file.tsv").write_bytes(b"edited")
    with pytest.raises(DataUnavailableError, match="differs from the published file"):
        public_file("file.tsv")


def test_a_damaged_cached_file_is_downloaded_again(serve):
    serve("/whole")
    public_file("file.tsv").write_bytes(b"damaged")
    assert public_file("file.tsv").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ("/missing", "answered 404"),
        ("/swamped", "answered 429"),
        ("/other", "wrong SHA-256"),
        ("/cut", "no connection"),
        ("/silent", "no connection"),
    ],
)
def test_a_broken_download_says_why_and_leaves_nothing(serve, monkeypatch, tmp_path, route, cause):
    serve(route)
    if route == "/silent":
        monkeypatch.setattr(download, "_TIMEOUT", 0.2)
    with pytest.raises(DataUnavailableError, match=f"{cause}.*CTESTLAB_DATA"):
        public_file("file.tsv")
    assert [path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"] == []


def test_a_busy_server_is_asked_again(serve):
    asked = serve("/busy")
    assert public_file("file.tsv").read_bytes() == CONTENT
    assert asked == ["/busy"] * 3


def test_many_files_take_one_request_and_each_is_checked(serve, monkeypatch):
    asked, onestop = serve(""), public.datasets()["onestop"]
    monkeypatch.setattr(registry.Dataset, "address", PINS["file.tsv"].url)
    monkeypatch.setattr(registry, "_HOST", PINS["file.tsv"].url)
    files = {name: hashlib.sha256(content).hexdigest() for name, content in ARTICLES.items()}
    assert len(files) == len(onestop.files)
    assert {
        name: replace(onestop, files=files).file(name).read_bytes() for name in files
    } == ARTICLES
    assert asked == [f"/archive/{onestop.commit}.tar.gz"]
    with pytest.raises(DataUnavailableError, match="wrong SHA-256"):
        onestop.file("Amazon.csv")


def behind(proxy):
    return {"https_proxy": proxy, "HTTPS_PROXY": proxy, "no_proxy": "", "NO_PROXY": ""}


@pytest.mark.parametrize("scheme", ["http", "unheard-of"])
def test_a_failing_proxy_is_named(serve, monkeypatch, scheme):
    serve("")
    address = PINS["file.tsv"].url.removeprefix("http")
    for name, value in behind(scheme + address).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(DataUnavailableError, match="proxy failed"):
        download.public_file("file.tsv", Pin(f"https{address}/whole", ""))


def test_a_failing_proxy_before_the_model_hub_is_named(serve, tmp_path):
    serve("")
    url = PINS["file.tsv"].url
    hub = {"HF_ENDPOINT": url.replace("http", "https"), "HF_HUB_CACHE": str(tmp_path)}
    code = "from features.pretrained import model_folder; model_folder('some/model')"
    settings = os.environ | behind(url) | hub | {"HF_HUB_OFFLINE": "0"}
    run = subprocess.run([sys.executable, "-c", code], env=settings, capture_output=True, text=True)
    assert "ModelUnavailableError" in (last := run.stderr.splitlines()[-1])
    assert "any proxy" in last
