"""The graph store, its readers, and the paths between concepts."""
