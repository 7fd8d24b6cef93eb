"""Ask a run to stop, by making hitl.should_stop() true.

examples:
  hitl stop
  hitl stop --run sft
"""

from . import steer

arguments, magic = steer.arguments, steer.giving("stop")
