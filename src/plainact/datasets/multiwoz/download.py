"""Download the official MultiWOZ 2.1 release once, and verify its checksum."""

import hashlib
from pathlib import Path

from plainact.errors import PlainactError
from plainact.progress import logger

URL = (
    "https://raw.githubusercontent.com/budzianowski/multiwoz/"
    "fe0c8e65cfcd8462bd33c86e35f21addc84ca82b/data/MultiWOZ_2.1.zip"
)
GIT_BLOB_ID = "c30d869f77e86fe2bf19245120e771f28cb32bfa"
FILE_NAME = "MultiWOZ_2.1.zip"


def download_multiwoz() -> Path:
    """Return the path of the cached release, downloading it if it is absent or corrupt."""
    import pooch

    cache_directory = pooch.create(pooch.os_cache("plainact"), URL, env="PLAINACT_CACHE").abspath
    path = Path(cache_directory) / FILE_NAME
    if path.is_file() and _has_official_checksum(path):
        return path
    logger.info("Downloading %s", URL)
    pooch.get_logger().setLevel("WARNING")
    try:
        path.unlink(missing_ok=True)
        pooch.retrieve(URL, known_hash=None, fname=FILE_NAME, path=cache_directory)
    except OSError as error:
        raise PlainactError(
            f"MultiWOZ could not be downloaded to {cache_directory} ({type(error).__name__}).\n"
            f"Fetch {URL} and pass that file's path in place of `multiwoz`."
        ) from error
    if not _has_official_checksum(path):
        path.unlink()
        raise PlainactError(f"{URL}: the download is not the official file (its checksum differs).")
    return path


def _has_official_checksum(path: Path) -> bool:
    """Compare the Git blob id of `path`: the publisher gives no other hash, and pooch lacks it."""
    data = path.read_bytes()
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest() == GIT_BLOB_ID
