import duckdb
import pytest

from steady_eval.score import database
from steady_eval.sql.catalog import Catalog


def test_tables_have_small_row_groups_and_stay_off_the_disk(tmp_path):
    with database.connect(tmp_path) as connection:
        empty = (tmp_path / "tables.duckdb").stat().st_size
        connection.execute("create table t as select md5(n::varchar) as text from range(1000000) as r(n)")
        [(groups,)] = connection.sql(
            "select count(distinct row_group_id) from pragma_storage_info(t)"
        ).fetchall()
        assert groups >= 1_000_000 // 16_384
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) == empty


def test_input_too_large_for_memory_goes_to_the_file_and_keeps_its_row_ids(tmp_path):
    with database.connect(tmp_path) as connection:
        empty = (tmp_path / "tables.duckdb").stat().st_size
        connection.execute("create table source as select n, md5(n::varchar) from range(500000) as r(n)")
        with database.room_for(connection, 10**9):
            connection.execute("create table t (n bigint, text varchar); insert into t from source")
        assert (tmp_path / "tables.duckdb").stat().st_size > empty
        assert connection.sql("select bool_and(rowid = n) from t").fetchall() == [(True,)]


def test_row_ids_follow_the_order_of_insertion_and_outlast_a_delete(tmp_path):
    with database.connect(tmp_path) as connection:
        connection.execute("create table source as select n from range(200000) as r(n)")
        connection.execute("create table t (n bigint); insert into t from source")
        connection.execute("delete from t where n < 100000; insert into t select n + 200000 from source")
        assert connection.sql("select count(*), bool_and(rowid = n) from t").fetchall() == [(300_000, True)]


class Cramped:
    """A connection that runs out of memory in a `select 42` on more than `most` threads."""

    def __init__(self, threads, most):
        self.connection, self.most = duckdb.connect(config={"threads": threads}), most

    def __getattr__(self, name):
        return getattr(self.connection, name)

    def execute(self, query, parameters=None):
        [(threads,)] = self.connection.sql("select current_setting('threads')").fetchall()
        if query.startswith("select 42") and threads > self.most:
            raise duckdb.OutOfMemoryException
        return self.connection.execute(query, parameters)


def test_a_query_that_runs_out_of_memory_is_tried_again_on_one_thread():
    assert Catalog(Cramped(threads=4, most=1)).records("select 42 as n") == [{"n": 42}]


@pytest.mark.parametrize("threads", [1, 4])
def test_a_query_that_one_thread_cannot_hold_fails(threads):
    with pytest.raises(duckdb.OutOfMemoryException):
        Catalog(Cramped(threads, most=0)).records("select 42")
