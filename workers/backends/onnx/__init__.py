"""BERT on ONNX Runtime."""

from ...models.architecture import bert_obstacle as obstacle

__all__ = ["obstacle"]
