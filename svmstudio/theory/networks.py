"""Gradient descent, twice: on small networks, which have local minima, and on the hinge loss."""

from dataclasses import dataclass

import numpy as np

from svmstudio.base.arrays import Floats
from svmstudio.base.monitor import Monitor

EPOCHS = 600
DECAY = 1e-3  # keeps each minimum at a finite place
_RATE, _MOMENTUM = 0.3, 0.9


@dataclass(frozen=True, eq=False)
class Networks:
    """Each has one hidden layer of tanh neurons. The first axis of every array is the network."""

    hidden: Floats  # (networks, features + 1, neurons); the last row holds the biases
    output: Floats  # (networks, neurons + 1, 1)

    def scores(self, points: Floats) -> Floats:
        scores: Floats = _with_ones(np.tanh(_with_ones(points) @ self.hidden)) @ self.output
        return scores[..., 0]

    def only(self, index: int) -> "Networks":
        return Networks(self.hidden[[index]], self.output[[index]])

    def loss_and_gradient(self, points: Floats, signs: Floats) -> tuple[Floats, "Networks"]:
        """The mean logistic loss with weight decay, and its gradient by back-propagation."""
        inputs = _with_ones(points)
        activity = np.tanh(inputs @ self.hidden)
        layer = _with_ones(activity)
        margins = signs[:, np.newaxis] * (layer @ self.output)
        size = np.square(self.hidden).sum(axis=(1, 2)) + np.square(self.output).sum(axis=(1, 2))
        slopes = signs[:, np.newaxis] * (np.tanh(margins / 2) - 1) / (2 * len(signs))
        back = slopes * self.output[:, :-1].swapaxes(1, 2) * (1 - activity**2)
        gradient = Networks(
            inputs.T @ back + DECAY * self.hidden,
            layer.swapaxes(1, 2) @ slopes + DECAY * self.output,
        )
        return np.logaddexp(0, -margins).mean(axis=(1, 2)) + DECAY * size / 2, gradient


def train_networks(
    points: Floats, signs: Floats, neurons: int, starts: int, monitor: Monitor
) -> tuple[Networks, Floats]:
    """A network from each of so many seeded random starts, and its loss after each epoch."""
    rng = np.random.default_rng(neurons)
    hidden = rng.normal(size=(starts, points.shape[1] + 1, neurons))
    networks = Networks(hidden, rng.normal(size=(starts, neurons + 1, 1)))
    weights = networks.hidden, networks.output
    speeds, losses = [np.zeros_like(each) for each in weights], np.empty((starts, EPOCHS))
    for epoch in range(EPOCHS):
        monitor.check()
        losses[:, epoch], gradient = networks.loss_and_gradient(points, signs)
        slopes = gradient.hidden, gradient.output
        for weight, speed, slope in zip(weights, speeds, slopes, strict=True):
            speed *= _MOMENTUM
            speed -= _RATE * slope
            weight += speed
    return networks, losses


def descend_hinge(points: Floats, signs: Floats, C: float, rate: float, steps: int) -> Floats:
    """Rows of w, then b, then ½‖w‖² + CΣξ: at 0, and after each subgradient step."""
    rows = signs[:, np.newaxis] * _with_ones(points)
    weights, path = np.zeros(rows.shape[1]), np.empty((steps + 1, rows.shape[1] + 1))
    for step in range(steps + 1):
        slack, w = np.maximum(0.0, 1 - rows @ weights), np.append(weights[:-1], 0.0)
        path[step] = *weights, w @ w / 2 + C * slack.sum()
        weights = weights - rate * (w - C * rows[slack > 0].sum(axis=0))
    return path


def _with_ones(values: Floats) -> Floats:
    return np.concatenate([values, np.ones((*values.shape[:-1], 1))], axis=-1)
