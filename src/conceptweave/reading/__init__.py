"""Lines and cells, as people save them, whatever they stand for."""
