"""Questions for tests of the pure core, made as the public calls make them."""

from hitl_jupyter._asking.arguments import make_request
from hitl_jupyter._asking.own_values import OwnValues
from hitl_jupyter._config import Settings
from hitl_jupyter._core import lifecycle, policy
from hitl_jupyter._core.model import Question, State
from hitl_jupyter._core.redaction import Redactor

ASKED = 1_800_000_000.0


def state_of(
    options=None, *, text="Which?", headless=False, too_many_provisional=False, **arguments
):
    request = make_request(text, options, **arguments)
    question = policy.with_terms(
        request.question(Question("abcde-1", "run", "", "", ASKED), Redactor()),
        timeout=request.timeout,
        fallback=request.fallback,
        marked_irreversible=request.reversible is False,
        too_many_provisional=too_many_provisional,
        headless=headless,
        waits=Settings().waits,
        fallbacks=Settings().fallbacks,
    )
    deadline = lifecycle.deadline_of(question)
    return State(
        question, deadline, local=("dialog",), remote=("feishu",), parse=OwnValues(request).parse
    )
