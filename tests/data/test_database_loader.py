import pytest
from corpus_helpers import BENCHMARK_CASES
from helpers import CASES_DIRECTORY

import plainact
from plainact import ReadOptions

CHAT = [{"role": "user", "content": "Hi."}, {"role": "agent", "content": "Hello."}]


def test_table_of_name_entity_pairs_is_read():
    corpus = plainact.read(BENCHMARK_CASES / "convlab-crosswoz")
    assert corpus.tables == {"hotel": [{"name": "birch lodge", "area": "north"}]}


def test_delimited_table_skips_its_title(tmp_path):
    (table_path := tmp_path / "plans.csv").write_text(
        "Our plans\nName;Speed\nGiga Max;fast\nLite;slow\n"
    )
    corpus = plainact.read([CHAT], ReadOptions(db=[table_path]))
    assert corpus.tables["plans"][0] == {"name": "giga max", "speed": "fast"}


def test_row_with_a_note_is_not_the_header():
    corpus = plainact.read([CHAT], ReadOptions(db=[CASES_DIRECTORY / "tables" / "plans_note.csv"]))
    names = [entity["name"] for entity in corpus.tables["plans_note"]]
    assert names == ["mini", "maxi", "mega", "giga"]


@pytest.mark.parametrize(
    "text",
    [
        'name;note\nMini;"one, two, three"\nMaxi;a, b, c, d\n',
        "Exported,2024\n\nname,price,area\nMini,1,north\nMaxi,2,south\n",
        "name,price,\nMini,1,ask Bo\nMaxi,2,ask Al\n",
        "name,price\nMini,1,ask Bo\nMaxi,2\n",
        "name\nMini\nMaxi\n",
    ],
)
def test_header_is_found(tmp_path, text):
    (table_path := tmp_path / "plans.csv").write_text(text)
    corpus = plainact.read([CHAT], ReadOptions(db=[table_path]))
    assert [entity["name"] for entity in corpus.tables["plans"]] == ["mini", "maxi"]
