"""The kernels. Whatever is in `KERNELS` has its controls, its flags and its place in a search."""

from svmstudio.svm.kernels.kernel import Kernel
from svmstudio.svm.kernels.standard import Linear, Polynomial, Rbf, Sigmoid

__all__ = ["KERNELS", "Kernel"]

KERNELS: dict[str, type[Kernel]] = {
    kernel.name: kernel for kernel in (Linear, Polynomial, Rbf, Sigmoid)
}
