"""A decision tree."""

from svmstudio.base.parameters import MORE_SETTINGS, Number, Settings, Slider, Sweep
from svmstudio.data.preparation import CLASS_WEIGHT
from svmstudio.data.scaling import IMPUTE
from svmstudio.data.vocabulary import TEXT_PARAMETERS
from svmstudio.learners.learner import SEED, Estimator, ScikitLearner

DEPTHS = (1, 2, 3, 4, 5, 6, 8, 11, 15, 20, 30, 50, 100)

DEPTH = Slider(
    "depth",
    "Depth",
    default=5,
    low=1,
    high=100,
    whole=True,
    span=(1, 20),
    sweep=Sweep(1, steps=DEPTHS),
    tooltip="The most questions that a tree asks of a point",
)
LEAF = Number(
    "leaf",
    "Least in a leaf",
    default=1,
    low=1,
    high=100_000,
    whole=True,
    section=MORE_SETTINGS,
    tooltip="The fewest training points that a tree's region may hold",
)


class Tree(ScikitLearner):
    name = "tree"
    title = "Decision tree"
    caption = "Asks about one feature at a time"
    parameters = (DEPTH, LEAF, CLASS_WEIGHT, IMPUTE, *TEXT_PARAMETERS)
    remedy = "The tree is too small. Raise the depth, or balance the class weights."

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        arguments = {"max_depth": settings[DEPTH], "min_samples_leaf": settings[LEAF]}
        return Estimator("sklearn.tree.DecisionTreeClassifier", arguments | {"random_state": SEED})
