"""Concepts, their forms, tagging, and finding spans in a finished sentence."""
