"""The rewrites that experiments are made of, and the parts of reports that need no warehouse."""

from datetime import UTC, datetime

import pytest

from codegen.compare.result import Comparison, NodeComparison
from codegen.diagnose import chance, ties
from codegen.diagnose.clock import moved_literal, replayed
from codegen.project.relations import read_instead, rename
from codegen.project.rendering import Rendering
from codegen.report.pull_request import markdown

THEN = datetime(2026, 3, 1, 8, 30, tzinfo=UTC)


def duckdb(sql):
    return Rendering("", sql, "duckdb")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select a, row_number() over (partition by b order by c) as n from t", "over (partition by b order by c, a desc nulls first)"),
        ("select first_value(a) over w from t window w as (partition by b)", "over (partition by b order by a desc nulls first rows between unbounded preceding and unbounded following)"),
        ("select b, string_agg(a, ',') from t group by b", "string_agg(a, ',' order by a desc nulls first)"),
        ("select max_by(a, c) from t", "any_value(case when (c) is not null then a end order by c desc, a desc nulls first)"),
        ("select a from t order by c -- latest\nlimit 1", "order by c, a desc nulls first"),
        ("select a from t union all select a from u limit 1", "from u order by 1 desc nulls first limit 1"),
        ("select distinct on (b) a from t", "from t order by b, a desc nulls first"),
    ],
)  # fmt: skip
def test_ties_break_on_the_values_that_the_model_uses(sql, expected):
    broken = ties.broken(duckdb(sql), lambda number, site: True)
    for mark in ties.MARKS:
        broken = broken.replace(mark, "")
    assert expected in broken


def test_a_window_that_nothing_reads_is_left_alone():
    sql = "select a from (select a, row_number() over () as n from t) as numbered"
    assert ties.broken(duckdb(sql), lambda number, site: True) == sql


def test_a_replay_replaces_the_clock_but_not_its_name_in_a_string():
    assert replayed(duckdb("select 'now()' from t where d < current_date and s < now()"), THEN) == (
        "select 'now()' from t where d < CAST(CAST('2026-03-01 08:30:00+00:00' AS TIMESTAMPTZ) AS DATE)"
        " and s < CAST('2026-03-01 08:30:00+00:00' AS TIMESTAMPTZ)"
    )


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("'2026-03-10'", "'2026-03-01'"),
        ("'2026-03-03 00:00:00'", "'2026-02-22 00:00:00'"),
        ("20260309", "20260228"),
        ("'2026-03-10 11:00:07.123456+00:00'", "'2026-03-01 07:30:00.000000+00:00'"),
        ("'2026-19-39'", "'2026-19-39'"),
    ],
)
def test_a_time_that_jinja_wrote_keeps_its_distance_from_the_clock(written, expected):
    assert moved_literal(written, datetime(2026, 3, 10, 12, tzinfo=UTC), THEN) == expected


def test_an_order_by_a_random_column_is_chance_and_no_tie():
    sql = "select a from (select a, random() as r from t) as s order by r limit 3"
    (tie,) = ties.find_ties(duckdb(chance.held(duckdb(sql), high=False)))
    assert chance.orders_by_chance(tie.site)


def test_relations_are_swapped_at_once_and_whole():
    sql = "select * from a.t join b.t using (id) join a.t2 using (id)"
    assert (
        rename(sql, {"a.t": "b.t", "b.t": "a.t"})
        == "select * from b.t join a.t using (id) join a.t2 using (id)"
    )


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("", " as t"),
        (" x", " x"),
        (" as x", " as x"),
        (" where t.a", " as t where t.a"),
        (" left join u using (a)", " as t left join u using (a)"),
    ],
)
def test_a_select_takes_the_name_of_the_relation_that_it_replaces(rest, expected):
    sql = read_instead(f"select 1 from s.t{rest}", "duckdb", {"s.t": "select 2"})
    assert sql == f"select 1 from (\nselect 2\n){expected}"


def test_markdown_fits_a_comment_and_keeps_names_as_text():
    name = "<img src=x>|@all"
    nodes = tuple(
        NodeComparison(f"model.shop.m{n}", name, "fail", "differs", notes=("```" + "x" * 500,))
        for n in range(1000)
    )
    text = markdown(Comparison("prod", "dev", "All differ.", nodes))
    assert len(text) < 65_536
    assert "more, in the full report" in text
    assert "<img" not in text
    assert "@all" not in text
