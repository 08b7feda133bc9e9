import pytest

from steady_eval.common.errors import InputError
from steady_eval.common.outputs import replacing, require_writable
from support.permissions import with_mode
from support.rows import prompt_rows, write_jsonl


@pytest.mark.parametrize(
    ("command", "flag", "suffix"),
    [(["score"], "--rows", "csv"), (["report"], "--out", "md"), (["audit", "--sample", 1], "--out", "csv")],
)
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent/out", "its folder does not exist. Create it, or give another"),
        ("rows.jsonl/out", "it cannot be written: Not a directory. Give another"),
        ("closed/out", "it cannot be written: Permission denied. Give another"),
        ("kept", "it cannot be written: Permission denied. Give another"),
        ("inward", "it cannot be written: Permission denied. Give another"),
        ("closed/outward", "it cannot be written: Permission denied. Give another"),
    ],
)
def test_every_command_refuses_the_same_outputs(steady, tmp_path, command, flag, suffix, name, message):
    rows = write_jsonl(tmp_path / "rows.jsonl", prompt_rows("BB"))
    (tmp_path / "closed").mkdir()
    (tmp_path / f"kept.{suffix}").touch(mode=0o444)
    (tmp_path / f"inward.{suffix}").symlink_to(tmp_path / "closed" / "out")
    (tmp_path / f"closed/outward.{suffix}").symlink_to(tmp_path / "out")
    with with_mode(0o555, tmp_path / "closed"):
        result = steady(*command, rows, flag, tmp_path / f"{name}.{suffix}", status=2)
    assert f"{name}.{suffix}: {message} {flag}." in result.stderr


def test_the_check_leaves_nothing_behind_but_a_folder_that_was_asked_for(tmp_path):
    require_writable(tmp_path / "out.csv")
    require_writable(tmp_path / "new" / "run", make_folder=True)
    assert [path.name for path in tmp_path.rglob("*")] == ["new"]


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    out = tmp_path / "out.csv"
    out.write_text("earlier")
    with pytest.raises(InputError, match="No space left"), replacing(out) as partial:
        partial.write_text("half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
