"""The generator inside other systems."""
