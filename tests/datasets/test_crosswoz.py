from corpus_helpers import write_json

import plainact


def test_crosswoz_tables_use_state_domains_and_name_column(tmp_path):
    turns = [
        {"speaker": "user", "utterance": "找酒店", "state": {"酒店": {"评分": "4", "名称": ""}}},
        {
            "speaker": "system",
            "utterance": "白桦酒店",
            "db_results": {"酒店": [{"名称": "白桦酒店"}]},
        },
    ]
    dialogue = {"dataset": "crosswoz", "data_split": "train", "dialogue_id": "crosswoz-train-0"}
    write_json(tmp_path / "dialogues.json", [dialogue | {"original_id": "7", "turns": turns}])
    hotel = {"领域": "酒店", "名称": "白桦酒店", "评分": 4, "价格": None, "周边景点": ["湖"]}
    write_json(tmp_path / "hotel_db.json", [["白桦酒店", hotel]])
    write_json(tmp_path / "metro_db.json", [["湖", {"领域": "地铁", "名称": "湖", "地铁": None}]])
    write_json(tmp_path / "taxi_db.json", [["出租", {"领域": "出租", "车型": "#CX"}]])
    corpus = plainact.read(tmp_path)
    keys = {name: domain.key for name, domain in corpus.schema.domains.items()}
    assert keys == {"酒店": "名称", "地铁": "名称"}
    assert corpus.tables["酒店"] == [{"名称": "白桦酒店", "领域": "酒店", "评分": "4"}]
