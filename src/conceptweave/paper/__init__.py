"""The paper's experiments: `conceptweave reproduce`. Needs the `train` and `eval` extras."""
