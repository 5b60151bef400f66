# Classification by a vote of neighbours, with a confusion matrix.
import numpy as np

labels = np.repeat(np.arange(3), 12)
points = np.array([[0, 0], [2, 1], [0, 2]])[labels] + np.sin(np.arange(72).reshape(36, 2) ** 1.7)
distances = np.hypot(points[:, None, 0] - points[:, 0], points[:, None, 1] - points[:, 1])
np.fill_diagonal(distances, np.inf)
votes = labels[np.argsort(distances, axis=1)[:, :5]]
guesses = np.array([np.bincount(row, minlength=3).argmax() for row in votes])
confusion = np.zeros((3, 3), np.int32)
np.add.at(confusion, (labels, guesses), 1)
print(confusion, confusion.diagonal() / confusion.sum(1), sep="\n")
