"""The lessons on the perceptron and the support vector machine."""
