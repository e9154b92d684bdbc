"""`svmstudio.SVC` beside scikit-learn's, in one run, at one tolerance, with the answers checked.

SVMSTUDIO_DATA=FOLDER python -m benchmarks.solver [SECTION ...]
"""
