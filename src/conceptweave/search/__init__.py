"""Constraint tracking, beam search and ranking: NumPy over a small step protocol."""
