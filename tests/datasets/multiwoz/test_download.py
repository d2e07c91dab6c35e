import functools
import hashlib
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from corpus_helpers import make_multiwoz_files, write_zip

import plainact
from plainact import PlainactError
from plainact.datasets.multiwoz import download


def test_download_is_verified_and_cached(tmp_path, monkeypatch):
    data = write_zip(tmp_path / "served.zip", make_multiwoz_files("2.1")).read_bytes()
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("PLAINACT_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "URL", f"http://127.0.0.1:{server.server_port}/served.zip")
        with pytest.raises(PlainactError, match="checksum"):
            plainact.read("multiwoz")
        blob_id = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
        monkeypatch.setattr(download, "GIT_BLOB_ID", blob_id)
        assert len(plainact.read("multiwoz").dialogues) == 3
        (tmp_path / "served.zip").unlink()
        assert len(plainact.read("multiwoz").dialogues) == 3
        (tmp_path / "cache" / download.FILE_NAME).unlink()
        with pytest.raises(PlainactError, match=r"Fetch http.*pass that file"):
            plainact.read("multiwoz")
        server.shutdown()
