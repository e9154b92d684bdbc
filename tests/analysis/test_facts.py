import numpy as np

from svmstudio.analysis.report import data_facts
from svmstudio.data.dataset import Dataset, Feature
from svmstudio.workspace.document import Document


def test_a_missing_category_counts_as_one_value():
    X = np.array([[np.nan, np.nan, 1], [1, 0, np.nan], [0, 1, 2]])
    features = (Feature("sex", ("f", "m")), Feature("mass"))
    document = Document.of_data(Dataset(X, np.array([0, 1, 1]), ("A", "B"), features))
    assert dict(data_facts(document))["Missing values"] == "2"
