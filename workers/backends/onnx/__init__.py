"""BERT on ONNX Runtime."""
