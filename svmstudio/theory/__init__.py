"""The mathematics that the lessons show, apart from the SVM itself."""
