"""The CommonGen benchmark's metrics. Needs the `eval` extra."""
