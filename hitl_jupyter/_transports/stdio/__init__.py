"""JSON lines on the standard streams, for a harness that runs this process."""

from ..entry import Entry

ENTRY = Entry(("the harness", "宿主程序"), order=70)
