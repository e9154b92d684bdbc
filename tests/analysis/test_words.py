from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import SVC

from svmstudio.analysis.explanation.words import classify_text, likeness, telling_terms
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import Settings
from svmstudio.data.dataset import Feature
from svmstudio.data.samples import messages, motifs
from svmstudio.data.strings import Kind
from svmstudio.learners import train

DATA, LINEAR = messages(), Settings(kernel="linear", tol=1e-8)
TF_IDF = TfidfVectorizer().fit(DATA.X[:, 0])
PEER = SVC(kernel="linear", tol=1e-8).fit(TF_IDF.transform(DATA.X[:, 0]), DATA.y)


def test_a_linear_models_telling_words_are_its_largest_weights():
    w, words = PEER.coef_.toarray()[0], TF_IDF.get_feature_names_out()
    telling = telling_terms(train(DATA, LINEAR), Monitor(), 3)
    for name, weights in (("spam", w), ("personal", -w)):
        best = np.argsort(-weights)[:3]
        assert telling[name] == [(words[k], pytest.approx(weights[k], abs=1e-5)) for k in best]


def test_beside_a_subject_it_is_the_body_that_is_explained():
    subjects = [" ".join(text.split()[:2]) for text in DATA.X[:, 0]]
    features = tuple(Feature(name, kind=Kind.TEXT) for name in ("subject", "body"))
    data = replace(DATA, X=np.column_stack([np.array(subjects, object), DATA.X]), features=features)
    parts = TfidfVectorizer().fit_transform(subjects), TF_IDF.transform(DATA.X[:, 0])
    peer = SVC(kernel="linear", tol=1e-8).fit(np.hstack([p.toarray() for p in parts]), DATA.y)
    w, model = peer.coef_[0, parts[0].shape[1] :], train(data, LINEAR)
    best = TF_IDF.get_feature_names_out()[w.argmax()]
    assert telling_terms(model, Monitor(), 1)["spam"] == [(best, pytest.approx(w.max(), abs=1e-5))]
    f = w.max() + peer.intercept_[0]
    assert classify_text(model, data, best).score == pytest.approx(abs(f), abs=1e-5)


def test_a_words_pull_is_what_the_score_loses_without_it():
    texts = ["Claim lunch zzz", " lunch zzz", "Claim  zzz", "Claim lunch "]
    f = PEER.decision_function(TF_IDF.transform(texts))
    verdict = classify_text(train(DATA, LINEAR), DATA, texts[0])
    assert verdict.spans == [(0, 5), (6, 11), (12, 15)]
    assert verdict.classes[:2] == ["spam", "personal"]
    assert verdict.pulls == pytest.approx(abs(f[0] - f[1:]), abs=1e-5)
    assert (verdict.prediction, verdict.score) == (
        DATA.classes[int(f[0] > 0)],
        pytest.approx(abs(f[0]), abs=1e-5),
    )


def test_a_planted_motif_is_what_pulls():
    data, text = motifs(), "ccccgggacc" + "tataatgcgc" + "aggagacgga"
    verdict = classify_text(train(data, Settings(kernel="spectrum", length=5)), data, text)
    assert verdict.prediction == "motif"
    assert set(np.argsort(-verdict.pulls)[:5]) <= set(range(10, 20))


def test_the_spectrum_kernels_telling_runs_are_the_largest_weights_of_its_counts():
    data = motifs()
    counter = TfidfVectorizer(analyzer="char", ngram_range=(4, 4), use_idf=False, lowercase=False)
    peer = SVC(kernel="linear", tol=1e-8).fit(counter.fit_transform(data.X[:, 0]), data.y)
    w, runs = peer.coef_.toarray()[0], counter.get_feature_names_out()
    model = train(data, Settings(kernel="spectrum", length=4, tol=1e-8))
    telling = telling_terms(model, Monitor(), 3)[data.classes[1]]
    assert telling == [(runs[k], pytest.approx(w[k], abs=1e-5)) for k in np.argsort(-w)[:3]]


def test_two_rows_share_words_whose_shares_add_up_only_to_a_linear_kernel():
    found = likeness(train(DATA, LINEAR), DATA, 1, 5)
    assert {each.text for each in found.fragments} == {"claim", "your", "free"}
    x, z = TF_IDF.transform(DATA.X[[1, 5], 0]).toarray()
    assert (found.value, found.is_kernel_sum) == (pytest.approx(x @ z), True)
    assert not likeness(train(DATA, Settings(kernel="rbf")), DATA, 1, 5).is_kernel_sum
