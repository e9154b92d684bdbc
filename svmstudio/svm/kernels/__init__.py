"""The kernels. Each of `ALL_KERNELS` has its controls, its flags and its place in a search."""

from collections import ChainMap

from svmstudio.svm.kernels.formula import Cosine, Formula, Laplacian
from svmstudio.svm.kernels.kernel import Kernel
from svmstudio.svm.kernels.precomputed import Precomputed
from svmstudio.svm.kernels.standard import Linear, Polynomial, Rbf, Sigmoid
from svmstudio.svm.kernels.strings import Spectrum, Subsequence, SubsetTree

__all__ = ["ALL_KERNELS", "KERNELS", "Kernel"]

# Those that take any rows of numbers.
KERNELS: dict[str, type[Kernel]] = {
    kernel.name: kernel for kernel in (Linear, Polynomial, Rbf, Sigmoid, Laplacian, Cosine, Formula)
}
ALL_KERNELS = ChainMap[str, type[Kernel]](
    {kernel.name: kernel for kernel in (Precomputed, Spectrum, Subsequence, SubsetTree)}, KERNELS
)
