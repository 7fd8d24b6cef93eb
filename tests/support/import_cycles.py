"""Fails if any of the package's files import each other in a circle, lazily or not."""

import graphlib
import sys

import grimp

graph = grimp.build_graph("hitl_jupyter", cache_dir=None)
imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
try:
    graphlib.TopologicalSorter(imports).prepare()
except graphlib.CycleError as error:
    sys.exit("Import cycle:\n  " + " ->\n  ".join(reversed(error.args[1])))
print(f"No import cycle among {len(imports)} modules.")
