"""For a compute node with no network: questions go through the shared folder to `hitl relay`."""

from ..entry import Entry

ENTRY = Entry(("the relay", "中继"), order=80)
