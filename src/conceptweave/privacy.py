"""Imported before ONNX Runtime, whose official builds otherwise report their use to Microsoft."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
