"""A neural network with one hidden layer."""

from typing import Any

from svmstudio.base.arrays import Floats, Ints
from svmstudio.base.monitor import Monitor
from svmstudio.base.parameters import POSITIVE, Settings, Slider, Sweep
from svmstudio.data.scaling import IMPUTE, SCALE
from svmstudio.data.vocabulary import TEXT_PARAMETERS
from svmstudio.learners.learner import SEED, Estimator, ScikitLearner

NEURONS = Slider(
    "neurons",
    "Neurons",
    default=10,
    low=1,
    high=500,
    whole=True,
    span=(1, 64),
    sweep=Sweep(2, 4, (1, 2, 5, 10, 20, 50, 100, 200, 500), brief=(2,)),
    tooltip="How many neurons the hidden layer has",
)
DECAY = Slider(
    "weight_decay",
    "Weight decay",
    default=0.1,
    low=POSITIVE,
    log=True,
    span=(1e-4, 100),
    sweep=Sweep(0.03, 5, larger_is_simpler=True, brief=(2, 4)),
    tooltip="The cost of large weights: more gives a smoother boundary",
)


class Network(ScikitLearner):
    name = "mlp"
    title = "Neural network"
    caption = "One hidden layer of tanh neurons"
    parameters = (DECAY, NEURONS, SCALE, IMPUTE, *TEXT_PARAMETERS)
    remedy = "Add neurons, lower the weight decay, or standardise the features."

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        arguments = {
            "hidden_layer_sizes": (settings[NEURONS],),
            "activation": "tanh",
            "alpha": settings[DECAY],
            "solver": "lbfgs",
            "max_iter": 1_000,
            "random_state": SEED,
        }
        return Estimator("sklearn.neural_network.MLPClassifier", arguments)

    def train(
        self, estimator: Any, X: Floats, y: Ints, weights: Floats | None, monitor: Monitor
    ) -> None:
        """scikit-learn has no callback, so each pass through the network looks at the monitor."""
        forward = estimator._forward_pass

        def watched(*arguments: Any) -> Any:
            monitor.check()
            return forward(*arguments)

        estimator._forward_pass = watched
        super().train(estimator, X, y, weights, monitor)
        del estimator._forward_pass

    def row_cost(self, settings: Settings, X: Floats) -> float:
        return super().row_cost(settings, X) + int(settings[NEURONS] * (40 + X.shape[1]))
