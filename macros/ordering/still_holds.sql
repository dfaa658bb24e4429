{#
    Whether a model still holds the text that `scaffold` marked. A mark is `kind:length:digest`;
    codegen/scaffold/ties/excerpts.py writes them. Marks of a text that is none are not looked at.
#}
{% macro still_holds(marks, raw_code, sql, parents) %}
    {%- for mark in marks.split() -%}
        {%- set kind, length, digest = (mark ~ '::').split(':')[:3] -%}
        {%- set text = raw_code if kind == 'file' else sql -%}
        {%- if text is not none -%}
            {%- set plain = namespace(text=parity._words_of(text)) -%}
            {%- for parent in parents if kind != 'file' -%}
                {%- set plain.text = plain.text.replace(parity._words_of(parent | string), ' parent_' ~ loop.index0 ~ ' ') -%}
            {%- endfor -%}
            {%- set whole = (modules.re.sub("'[^']*'", "''", plain.text) if kind == 'shape' else plain.text) ~ '; ' -%}
            {%- if not parity._has_stretch(whole, length | int, digest) -%}{{- return(false) -}}{%- endif -%}
        {%- endif -%}
    {%- endfor -%}
    {{- return(true) -}}
{% endmacro %}


{% macro _words_of(text) %}
    {%- set pattern = '(?s)--[^\\n]*|/\\*.*?\\*/|\\{#.*?#\\}|\'[^\']*\'|"[^"]*"|\\w+|\\S' -%}
    {%- set clean = text.replace('\r\n', '\n').replace('\r', '\n').replace('\ufeff', ' ') -%}
    {#- Comments go afterwards: a group that takes no part in a match crashes the findall of dbt 2. -#}
    {%- set tokens = '\u0001' ~ modules.re.findall(pattern, clean) | join('\u0001') -%}
    {{- return(modules.re.sub('\u0001(--|/\\*|\\{#)[^\u0001]*', '', tokens).replace('\u0001', ' ') ~ ' ') -}}
{% endmacro %}


{# A marked stretch starts with the text, or where a query can. #}
{% macro _has_stretch(text, length, digest) %}
    {%- set at = namespace(offset=0) -%}
    {%- for part in modules.re.sub('(?i) (select|with|from)\\b', '\u0001 \\1', text).split('\u0001') -%}
        {%- if local_md5(text[at.offset:at.offset + length])[:10] == digest -%}{{- return(true) -}}{%- endif -%}
        {%- set at.offset = at.offset + part | length -%}
    {%- endfor -%}
    {{- return(false) -}}
{% endmacro %}
