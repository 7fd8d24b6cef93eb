import pytest

from hitl_jupyter import _transports
from hitl_jupyter._config import yaml_file
from hitl_jupyter._setup.yaml_edit import Uneditable, with_value


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "target:\n  allowed_users: [ou_a]\n"),
        ("# only this", "# only this\ntarget:\n  allowed_users: [ou_a]\n"),
        ("target:  # who\n", "target:  # who\n  allowed_users: [ou_a]\n"),
        ("target: ou_b\n", "target: ou_b\ntarget.allowed_users: [ou_a]\n"),
        ("target: {id: ou_b}\n", "target: {id: ou_b}\ntarget.allowed_users: [ou_a]\n"),
        ("target: {allowed_users: x}\n", "target: {allowed_users: [ou_a]}\n"),
        ("Target:\n Allowed-Users: []  # c\n", "Target:\n Allowed-Users: [ou_a]  # c\n"),
        ("target:\n  allowed_users:  # c\n", "target:\n  allowed_users: [ou_a]  # c\n"),
        (
            "target:\n    id: ou_b  # b\n\n# next\nnotify: off\n",
            "target:\n    id: ou_b  # b\n    allowed_users: [ou_a]\n\n# next\nnotify: off\n",
        ),
        (
            "target:\n  allowed_users:  # c\n    - ou_b  # b\n    - ou_c\n  id: x\n",
            "target:\n  allowed_users: [ou_a]  # c\n    # - ou_b  # b\n    # - ou_c\n  id: x\n",
        ),
    ],
)
def test_only_the_value_changes(before, after, tmp_path):
    assert with_value(before, "target.allowed_users", ("ou_a",)) == after
    (tmp_path / "hitl.yaml").write_text(after)
    values = yaml_file.read(tmp_path / "hitl.yaml", _transports.table(), pytest.fail)
    assert values["allowed_users"][0] == ("ou_a",)


def test_a_short_form_is_kept_and_odd_values_are_quoted():
    assert with_value("target: ou_b # c\n", "target.id", "-10: #") == 'target: "-10: #" # c\n'


def test_other_values_keep_their_spelling_and_a_header_keeps_its_comment():
    before = "# ours\n---\ntarget:\n  allowed_users: [+15551234567]\n"
    assert with_value(before, "target.id", "x") == f"{before}  id: x\n"


def test_an_alias_is_not_changed_behind_its_authors_back():
    with pytest.raises(Uneditable):
        with_value("target:\n  allowed_users: [&me ou_b]\n  id: *me\n", "target.id", "ou_a")
