"""Model bundles, and the step protocol on ONNX Runtime and on PyTorch."""
