"""Promises 1 to 3, for any question and any order of events."""

from hypothesis import given, seed, settings
from hypothesis import strategies as st
from support.questions import ASKED, state_of

from hitl_jupyter import Option
from hitl_jupyter._core import lifecycle as life
from hitl_jupyter._core.model import Reply, Resolution

flags = st.sampled_from([None, True, False])
terms = {
    "reversible": flags,
    "timeout": st.sampled_from([None, 0, 10, "never"]),
    "severity": st.sampled_from(["low", "normal", "critical"]),
    "fallback": st.sampled_from([None, "provisional", "proceed", "arena", "block"]),
    "headless": st.booleans(),
    "too_many_provisional": st.booleans(),
}
risks = st.sampled_from([None, "critical"])
options = st.tuples(*(st.builds(Option, st.just(v), reversible=flags, risk=risks) for v in "xyz"))
requests = st.fixed_dictionaries(
    {"options": options, "default": st.sampled_from([None, *"xyz"]), **terms}
) | st.fixed_dictionaries({"confirmation": st.just(True), "default": flags, "risk": risks, **terms})
mostly = st.sampled_from([True, True, True, False])
replies = st.builds(
    Reply,
    question_id=st.sampled_from(["abcde-1"] * 5 + ["abcde-2"]),
    channel=st.sampled_from(["dialog", "feishu"]),
    action=st.sampled_from(["answer"] * 6 + ["default", "extend", "stop"]),
    picks=st.sampled_from([None, None, (), (0,), (0,), (1,), (2,), (0, 1), (-1,), (7,)]),
    text=st.sampled_from([None, None, None, "", " ", "yes", "no", "x", "not x", "maybe"]),
    responder=st.sampled_from(["ou_1", "ou_2"]),
    allowed=mostly,
    named=mostly,
    anonymous=mostly.map(lambda usual: not usual),
    id=st.sampled_from([None, "m1", "m2"]),
    caution=st.sampled_from(["phrase", "repeat"]),
    proof=st.sampled_from([None, "", "approve", "approve abcde-1"]),
)
happenings = st.one_of(
    st.builds(life.Heard, replies),
    st.sampled_from([1, 3, 400, 1000, 1e6]),  # seconds pass
    st.sampled_from(["claim lands", "another process claims", "we look at the folder"]),
    st.sampled_from(
        [
            life.Away("idle"),
            life.Delivered("feishu"),
            life.Delivered("feishu", "down"),
            life.Drained("feishu"),
            life.Drained("dialog"),
            life.Settle(Resolution("cancelled", ASKED)),
        ]
    ),
)


class World:
    """A log folder in which claims land late, and in any order against other events."""

    def __init__(self, state):
        self.state, self.now = state, ASKED
        self.on_disk, self.in_flight, self.resolved, self.logged = None, [], [], []

    def happen(self, what):
        if what == "claim lands":
            if self.in_flight:
                claim = self.in_flight.pop()
                self.on_disk = self.on_disk or claim.decision
                self.step(life.Claimed(self.on_disk, claim.reply, self.on_disk is claim.decision))
        elif what == "another process claims":
            answer = self.state.question.pick(1)
            self.on_disk = self.on_disk or Resolution("answered", self.now, answer, "human", "cli")
        elif what == "we look at the folder":
            if self.on_disk:
                self.step(life.Claimed(self.on_disk))
        elif isinstance(what, int | float):
            self.now += what
            self.step(life.Tick())
        else:
            self.step(what)

    def step(self, event):
        before = self.state
        self.state, effects = life.step(before, event, self.now)
        for effect in effects:
            match effect:
                case life.Claim():
                    self.check(effect, before)
                    self.in_flight.append(effect)
                case life.Resolve(decision):
                    assert decision is self.on_disk  # 3: on disk before the code gets it
                    self.resolved.append(decision)
                case life.Record("decided", decision):
                    self.logged.append(decision)
                case life.Record("reviewed", review):  # 1: nor does a stale tap
                    assert before.decision.status == "provisional"
                    assert not before.question.is_irreversible(review.answer)
        assert before.decision in (None, self.state.decision)  # 2: it never changes

    def check(self, claim, before):
        decision, reply, question = claim.decision, claim.reply, before.question
        # 3: a person's choice is exactly one that a person made.
        assert (decision.decided_by == "human") == (decision.status == "answered")
        if decision.status == "answered":
            assert reply.allowed
            assert not (reply.anonymous and question.is_irreversible(decision.answer))
            assert reply.question_id == question.id
            assert reply.id not in before.seen
            assert reply.named or not question.must_answer
            assert (
                reply.picks
                or (reply.text or "").strip()
                or reply.proof
                or reply.action == "default"
            )
            if question.is_critical(decision.answer):
                assert reply.proof == "approve abcde-1"
                assert reply.caution == "phrase" or before.armed[0] == reply.responder
        elif decision.status != "cancelled":
            assert self.now >= before.deadline


def is_safe(request, value):
    """Promise 1, from the caller's arguments and not from the question made of them."""
    if request.get("confirmation"):
        return value is request["default"] and (not value or request["reversible"] is True)
    (option,) = (option for option in request["options"] if option.value == value)
    return value == request["default"] and False not in (request["reversible"], option.reversible)


@seed(1)
@settings(max_examples=1000)
@given(requests, st.lists(happenings, max_size=25))
def test_the_first_three_promises(request, story):
    world = World(state_of(**request))
    for what in [*story, 1e7, 3, *["claim lands"] * 30, "we look at the folder"]:
        world.happen(what)
    if world.on_disk is None:
        assert world.state.deadline is None  # any deadline has settled it by now
        assert world.resolved == []
        return
    assert world.resolved == world.logged == [world.on_disk]  # 2: exactly one wins
    winner = world.on_disk
    if winner.answer is not None and winner.decided_by != "human":
        assert (winner.status, winner.decided_by) == ("provisional", "default")
        assert is_safe(request, winner.answer.value)


def settle(state, event, now):
    state, (claim,) = life.step(state, event, now)
    return life.step(state, life.Claimed(claim.decision, claim.reply, True), now)[0]


def test_escalation_comes_once_at_half_the_wait_or_five_minutes():
    for timeout, moment in [(100, 50), (3600, 300), ("never", 300)]:
        state = state_of([1, 2], default=1, timeout=timeout)
        assert life.step(state, life.Tick(), ASKED + moment - 1) == (state, [])
        state, effects = life.step(state, life.Tick(), ASKED + moment)
        assert effects == [life.Record("escalated", {"reason": "unanswered"})]
        assert life.step(state, life.Away("idle"), ASKED + moment) == (state, [])


def test_a_minor_question_with_a_default_never_escalates():
    state = state_of([1, 2], default=1, severity="warning")
    assert life.step(state, life.Away("headless"), ASKED + 800) == (state, [])


def test_a_hung_channel_moves_the_deadline_by_two_seconds_at_most():
    state, _ = life.step(state_of([1, 2], default=1, timeout=10), life.Away("idle"), ASKED)
    state, effects = life.step(state, life.Tick(), ASKED + 10)
    assert effects == [life.Drain(frozenset(["dialog", "feishu"]))]
    state, effects = life.step(state, life.Drained("dialog"), ASKED + 10)
    assert effects == []
    state = settle(state, life.Tick(), ASKED + 12)
    assert state.decision.status == "provisional"
    assert state.delivery("feishu").error.startswith("undelivered")


def test_a_late_answer_reviews_a_provisional_choice_and_no_other():
    state, _ = life.step(state_of([1, 2], default=1, timeout=0), life.Tick(), ASKED)
    state = settle(state, life.Drained("dialog"), ASKED)
    for picks, verdict in [((1,), "overturned"), ((0,), "confirmed")]:
        after, _ = life.step(state, life.Heard(Reply("abcde-1", "feishu", picks=picks)), ASKED)
        assert (after.review.verdict, after.decision) == (verdict, state.decision)

    state = settle(state_of([1, 2]), life.Heard(Reply("abcde-1", "dialog", picks=(0,))), ASKED)
    after, (record, response) = life.step(
        state, life.Heard(Reply("abcde-1", "feishu", picks=(1,))), ASKED
    )
    assert (after.review, record.event, response.outcome.kind) == (None, "late", "late")


def test_a_critical_answer_on_the_phone_takes_a_second_tap_from_the_same_person():
    def tap(state, responder, proof=None):
        reply = Reply(
            "abcde-1", "feishu", picks=(0,), responder=responder, caution="repeat", proof=proof
        )
        return life.step(state, life.Heard(reply), ASKED)

    state = state_of(confirmation=True, risk="critical")
    for responder, proof in [("ou_1", None), ("ou_1", None), ("ou_2", "approve abcde-1")]:
        state, (response,) = tap(state, responder, proof)
        assert response.outcome.kind == "armed"
    _, (claim,) = tap(state, "ou_2", "approve abcde-1")
    assert claim.decision.answer.value is True


def test_the_word_keep_confirms_a_provisional_choice():
    state, _ = life.step(state_of(type=str, default="a", timeout=0), life.Tick(), ASKED)
    state = settle(state, life.Drained("dialog"), ASKED)
    state, _ = life.step(state, life.Heard(Reply("abcde-1", "feishu", text="Keep.")), ASKED)
    assert (state.review.verdict, state.review.answer.value) == ("confirmed", "a")
