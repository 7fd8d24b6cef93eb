"""Hold a run inside its next hitl.progress(), for 30 minutes. Each further pause adds 30.

examples:
  hitl pause
  hitl pause --run sft
"""

from . import steer

arguments, magic = steer.arguments, steer.giving("pause")
