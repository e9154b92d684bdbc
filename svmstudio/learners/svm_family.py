"""The other four support vector machines. Each differs from `Svm` only in its formulation."""

from svmstudio.base.parameters import Settings
from svmstudio.learners.learner import Estimator
from svmstudio.learners.svm import Svm
from svmstudio.svm.kernels import ALL_KERNELS
from svmstudio.svm.settings import KERNEL, MULTICLASS, NU_SVC, NU_SVR, ONE_CLASS, SVR, TOLERANCE


class _Relative(Svm):
    namesake: str  # in scikit-learn

    @classmethod
    def estimator(cls, settings: Settings) -> Estimator:
        own = (p for p in cls.parameters if not p.is_minor)
        named = (*own, *ALL_KERNELS[settings[KERNEL]].parameters, TOLERANCE)
        arguments = {parameter.name: settings[parameter] for parameter in named}
        if settings[MULTICLASS] == MULTICLASS.default:
            return Estimator(f"sklearn.svm.{cls.namesake}", arguments)
        arguments[MULTICLASS.name] = settings[MULTICLASS]
        remark = "scikit-learn's has no one-vs-rest."
        return Estimator(f"svmstudio.{cls.namesake}", arguments, remark=remark)

    @classmethod
    def takes_weights(cls) -> bool:
        return True


class NuSvm(_Relative):
    name, task, parameters = NU_SVC.name, NU_SVC.task, NU_SVC.parameters
    title, namesake = "ν-SVM", "NuSVC"
    caption = "ν bounds the errors, in place of C"
    remedy = "ν is too large for these points, or the kernel too simple. Lower ν."


class OneClassSvm(_Relative):
    name, task, parameters = ONE_CLASS.name, ONE_CLASS.task, ONE_CLASS.parameters
    title, namesake = "One-class SVM", "OneClassSVM"
    caption = "Outlines all but a share ν of the points"


class Svr(_Relative):
    name, task, parameters = SVR.name, SVR.task, SVR.parameters
    title, namesake = "ε-SVR", "SVR"
    caption = "Regression, in a tube of ± ε"


class NuSvr(_Relative):
    name, task, parameters = NU_SVR.name, NU_SVR.task, NU_SVR.parameters
    title, namesake = "ν-SVR", "NuSVR"
    caption = "Regression; ν sets the tube"
