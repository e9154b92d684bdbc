"""The kernels. This table feeds the controls, the command line and the tests."""

from svmstudio.svm.kernels.kernel import Kernel
from svmstudio.svm.kernels.linear import Linear
from svmstudio.svm.kernels.polynomial import Polynomial
from svmstudio.svm.kernels.rbf import Rbf
from svmstudio.svm.kernels.sigmoid import Sigmoid

__all__ = ["KERNELS", "Kernel"]

KERNELS: dict[str, type[Kernel]] = {
    kernel.name: kernel for kernel in (Linear, Polynomial, Rbf, Sigmoid)
}
