"""Training a model bundle, and the recipes for the shipped assets. Needs the `train` extra."""
