{% macro clock_columns(base, names) %}
    {%- set columns = parity.columns_of(base) if names and parity._comparison_is_due() else [] -%}
    {%- set counts = {} -%}
    {%- for name in names -%}
        {%- for column in parity._columns_named(columns, name)[:1] -%}
            {%- do counts.update({name: 'count(distinct ' ~ parity.quote_name(column.name) ~ ') as values_' ~ counts | length}) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- if not counts -%}
        {{- return(names) -}}
    {%- endif -%}
    {%- set row = parity._fetch_rows('select ' ~ counts.values() | join(', ') ~ ' from ' ~ parity.from_item(base) ~ ' as source_rows')[0] -%}
    {%- set hold_data = [] -%}
    {%- for name in counts -%}
        {%- do hold_data.extend([name] if row['values_' ~ loop.index0] > 1 else []) -%}
    {%- endfor -%}
    {{- return(names | reject('in', hold_data) | list) -}}
{% endmacro %}
