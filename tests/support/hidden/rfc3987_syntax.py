"""Stands before the real module, which spends seconds of CPU on a grammar at each import.

jsonschema, and so nbformat and every Jupyter program, imports it to check IRIs if it can.
"""

raise ImportError("hidden from the tests")
