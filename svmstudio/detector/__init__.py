"""Object detection: HOG features, a linear SVM and a window that slides over an image pyramid."""
