from svmstudio.theory.distribution import Component, Distribution, Mixture


def two_gaussians(first=None, second=None, prior=0.5, noise=0.0):
    """By default unit Gaussians with means 2 apart."""
    return Distribution(
        (
            Mixture("A", (first or Component((-1.0, 0.0)),), 1 - prior),
            Mixture("B", (second or Component((1.0, 0.0)),), prior),
        ),
        noise,
    )
