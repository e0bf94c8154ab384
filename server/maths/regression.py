"""Minimise a smooth convex function, such as the loss of a logistic regression."""

from collections import deque
from collections.abc import Callable

import numpy as np

from .vectors import CancelCheck

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""Gives the value at a point, and the gradient there."""

_MEMORY = 8
_LEAST_GAIN = 1e-5
_ENOUGH_DESCENT = 1e-4
_HALVINGS = 25


def minimise(loss: Loss, start: np.ndarray, check_cancelled: CancelCheck, most_steps: int = 60) -> np.ndarray:
    """By L-BFGS, with steps that are halved until they descend."""
    point = start
    value, gradient = loss(point)
    history = deque[tuple[np.ndarray, np.ndarray]](maxlen=_MEMORY)
    for _ in range(most_steps):
        check_cancelled()
        step = -_scaled(gradient, history)
        for _ in range(_HALVINGS):
            new_value, new_gradient = loss(point + step)
            if new_value <= value + _ENOUGH_DESCENT * np.vdot(gradient, step):
                break
            step = step / 2
        else:
            return point
        point = point + step
        if np.vdot(step, new_gradient - gradient) > 0:
            history.append((step, new_gradient - gradient))
        if value - new_value <= _LEAST_GAIN * max(abs(value), 1):
            break
        value, gradient = new_value, new_gradient
    return point


def _scaled(gradient: np.ndarray, history: deque[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The gradient times the inverse of the curvature, as the last steps showed that."""
    if not history:
        return gradient / max(1, float(np.linalg.norm(gradient)))
    direction = gradient.copy()
    shares: list[float] = []
    for step, change in reversed(history):
        shares.append(float(np.vdot(step, direction) / np.vdot(step, change)))
        direction -= shares[-1] * change
    step, change = history[-1]
    direction *= float(np.vdot(step, change) / np.vdot(change, change))
    for (step, change), share in zip(history, reversed(shares), strict=True):
        direction += (share - float(np.vdot(change, direction) / np.vdot(step, change))) * step
    return direction


def softmax(logits: np.ndarray) -> np.ndarray:
    """Each row as probabilities."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2


def cross_entropy(logits: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The weighted loss of the rows, and its gradient by the logits."""
    errors = softmax(logits)
    rows = np.arange(len(labels))
    value = -float(weights @ np.log(np.maximum(errors[rows, labels], 1e-30)))
    errors[rows, labels] -= 1
    return value, errors * weights[:, None]
