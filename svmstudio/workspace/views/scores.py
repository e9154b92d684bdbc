"""For a regression or an outline over strings, which have no axes to slice along."""

import numpy as np

from svmstudio.base.wording import shown
from svmstudio.data.tasks import Task
from svmstudio.learners.predictor import Predictor
from svmstudio.workspace.document import Document
from svmstudio.workspace.result import Result
from svmstudio.workspace.views.view import Placement, View


class ScoresView(View):
    name = "scores"
    title = "Scores"
    tip = "Each row's score"

    @classmethod
    def applies(cls, document: Document) -> bool:
        return document.data.has_strings

    def place(
        self, document: Document, result: Result, predictor: Predictor, draft: bool, layout: object
    ) -> Placement:
        data = document.posed_data
        is_regression = document.task == Task.REGRESSION
        up = data.y if is_regression else np.arange(len(data)) + 1.0
        return Placement(
            points=np.column_stack([predictor.scores(data.X)[:, 0], up]),
            labels=("f(x)", shown(data.label_name) if is_regression else "Row"),
        )
