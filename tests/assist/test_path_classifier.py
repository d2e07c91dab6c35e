import numpy as np
import pytest

from plainact.assist.path_classifier import PathClassifier, train_path_classifier
from plainact.induction.steps.features import normalize_rows

PROBLEM_COUNT, PATH_COUNT = 4, 48
PROBLEMS = np.arange(PATH_COUNT) % PROBLEM_COUNT
CENTERS = np.eye(PROBLEM_COUNT, 16, dtype=np.float32)


def sample_vectors(seed):
    noise = np.random.default_rng(seed).normal(0, 0.1, (PATH_COUNT, 16)).astype(np.float32)
    return normalize_rows(CENTERS[PROBLEMS] + noise)


@pytest.fixture(scope="module")
def classifier():
    return PathClassifier(train_path_classifier([sample_vectors(0)], sample_vectors(1), 0))


@pytest.mark.parametrize("index", range(PROBLEM_COUNT))
def test_description_selects_the_paths_of_its_problem(classifier, index):
    problem = classifier.find_problem(classifier.compute_weights(CENTERS[index]))
    assert problem.weights[index == PROBLEMS].sum() > 0.99
    assert problem.probability > 0.9


def test_only_the_leading_problem_of_a_mixture_votes(classifier):
    weights = np.array([0.55, 0.45, 0, 0])[PROBLEMS] * PROBLEM_COUNT / PATH_COUNT
    problem = classifier.find_problem(weights)
    assert problem.probability == pytest.approx(0.55, abs=0.02)
    assert problem.weights[PROBLEMS == 0].sum() > 0.99


def test_identical_conversations_give_finite_weights():
    vectors = np.tile(CENTERS[0], (3, 1))
    classifier = PathClassifier(train_path_classifier([vectors], vectors, 0))
    problem = classifier.find_problem(classifier.compute_weights(CENTERS[0]))
    assert problem.weights == pytest.approx(np.full(3, 1 / 3), abs=0.01)
    assert problem.probability > 0.9
