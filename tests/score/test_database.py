from steady_eval.score import database


def test_tables_have_small_row_groups_and_stay_off_the_disk(tmp_path):
    with database.connect(tmp_path) as connection:
        empty = (tmp_path / "tables.duckdb").stat().st_size
        connection.execute("create table t as select md5(n::varchar) as text from range(1000000) as r(n)")
        [(groups,)] = connection.sql(
            "select count(distinct row_group_id) from pragma_storage_info(t)"
        ).fetchall()
        assert groups >= 1_000_000 // 16_384
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) == empty


def test_row_ids_follow_the_order_of_insertion_and_outlast_a_delete(tmp_path):
    with database.connect(tmp_path) as connection:
        connection.execute("create table source as select n from range(200000) as r(n)")
        connection.execute("create table t (n bigint); insert into t from source")
        connection.execute("delete from t where n < 100000; insert into t select n + 200000 from source")
        assert connection.sql("select count(*), bool_and(rowid = n) from t").fetchall() == [(300_000, True)]
