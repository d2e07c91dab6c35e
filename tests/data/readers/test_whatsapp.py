import pytest
from corpus_helpers import read_exchanges

IOS_EXPORT = """\
[13/03/24, 9:00:00\u202fAM] Shop: \u200eMessages and calls are end-to-end encrypted.
[13/03/24, 9:00:01\u202fAM] \u202a+44 7700 900000\u202c: Broken.
Total: 5
\u200e[13/03/24, 9:00:02\u202fAM] Kim: \u200eimage omitted
[13/03/24, 9:00:03\u202fAM] Shop: Sorry. \u200e<This message was edited>
"""
ANDROID_EXPORT = """\
13.03.24, 09:00 - Messages and calls are end-to-end encrypted.
13.03.24, 09:00 - Kim: Broken.
Total: 5
13.03.24, 09:01 - Kim: <Media omitted>
13.03.24,\xa009:02 - Shop: Sorry.
"""


@pytest.mark.parametrize("text", [IOS_EXPORT, ANDROID_EXPORT], ids=["ios", "android"])
def test_notices_and_media_placeholders_are_left_out(tmp_path, text):
    (tmp_path / "chat.txt").write_text(text, encoding="utf-8")
    assert read_exchanges(tmp_path, agent=["Shop"]) == {"chat": [("Broken.\nTotal: 5", "Sorry.")]}
