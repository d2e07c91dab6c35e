from helpers import make_config

import plainact


def test_belief_span_tracker_learns_states(sample_corpus, tmp_path):
    config = make_config(2) | {"tracker": make_config(300)["tracker"]}
    model = plainact.train(sample_corpus, tmp_path, method="tscp", config=config)
    report = plainact.score(model.predict(sample_corpus, states="predicted"), sample_corpus)
    assert report.joint_goal_accuracy > 70
