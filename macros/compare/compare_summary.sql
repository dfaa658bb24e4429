{% macro compare_summary(base, current, log_table=none, clock_columns=[]) %}
    {%- set options = {'ignore_columns': parity.clock_columns(base, clock_columns)} -%}
    {%- do options.update(kwargs) -%}
    {%- set result = parity._run_and_log(base, current, options, log_table) if parity._comparison_is_due() else parity._comparison_not_run() -%}
    {{- return(parity._select_summary(result)) -}}
{% endmacro %}
