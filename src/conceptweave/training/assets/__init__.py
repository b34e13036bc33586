"""Builders of the shipped lexicon, tagger and graph."""
