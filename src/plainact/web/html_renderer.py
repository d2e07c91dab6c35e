"""Renders self-contained pages. Data reaches the script as base64, and is inserted as text."""

import base64
import gzip
import hashlib
from importlib.resources import files
from string import Template

import msgspec

COMPRESSION_LEVEL = 6


def render_bundle(page_name: str, page_data: object) -> str:
    """Return the bundle `page_name` as one HTML document, with `page_data` as its root's props."""
    script, style = (_read_asset(f"bundles/{page_name}.{suffix}") for suffix in ("js", "css"))
    script_digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    compressed_data = gzip.compress(msgspec.json.encode(page_data), COMPRESSION_LEVEL, mtime=0)
    return Template(_read_asset("frame.html")).substitute(
        title=page_name.capitalize(),
        policy=f"default-src 'none'; script-src 'sha256-{script_digest}'; "
        "style-src 'unsafe-inline'; connect-src 'self'; img-src data:; base-uri 'none'; "
        "form-action 'none'",
        style=style,
        data=base64.b64encode(compressed_data).decode(),
        script=script,
    )


def _read_asset(name: str) -> str:
    return files("plainact.web").joinpath(name).read_text("utf-8")
