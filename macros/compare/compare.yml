# `base` and `current` are each a relation, the name of one, or a select. docs/matches.md lists the options.
macros:
  - name: test_matches
    description: >
      Fails if the model's rows are not those of `base`, or of the same model in `base_schema` or
      `base_database`, and logs how they differ.
  - name: compare
    description: >
      For `dbt run-operation`. Compares `current` with `base`, prints a report, and exits with 1 on
      failure. `format: json` prints the result as JSON.
  - name: compare_summary
    description: >
      For validation models. Runs the comparison, and selects one row with its verdict and counts.
      `clock_columns` are left out, unless `base` holds several values there.
  - name: clock_columns
    description: >
      Those of `names` that can hold the clock of one build, as `base` has at most one value there.
  - name: run_comparison
    description: Runs the eight steps, given a mapping of options, and returns the result as plain data.
  - name: comparison_report
    description: A result of `run_comparison` as readable text.
  - name: compare_schemas
    description: Step 1. Selects each column's position and type on both sides.
  - name: compare_row_counts
    description: Step 2. Selects each side's rows and, with a key, its distinct, null and duplicated keys.
  - name: compare_fingerprints
    description: Step 3. Selects both sides' counts and sums of row hashes, and whether they are equal.
  - name: compare_rows
    description: Step 4. Selects the number of rows in both, only in base and only in current.
  - name: compare_which_columns
    description: Step 5. Selects each column, with the number of paired rows in which it differs.
  - name: compare_column
    description: Step 6. Selects how the values of one column compare, a row for each status.
  - name: compare_all_columns
    description: Step 7. Selects the same counts for every column, a row for each column.
  - name: classify_rows
    description: >
      Step 8. Selects the rows themselves, each as identical, modified, added or removed. `samples`
      limits how many of each.
  - name: compare_breakdown
    description: Selects both sides' counts and sums for each value of `breakdown_by`.
  - name: fingerprint_sql
    description: Selects the `row_count` and `fingerprint` of one relation or select.
  - name: row_hash
    description: An expression that hashes the given columns of a row, as `columns_of` lists them.
  - name: from_item
    description: A relation or a select, in the form that follows FROM.
  - name: prepare_for_wide_sql
    description: Applies the warehouse's `query_settings`, if it has any.
  - name: describe_side
    description: Across two connections, what one side tells the other about its relation.
  - name: hash_buckets
    description: Across two connections, one side's count and sum of row hashes in each bucket of keys.
  - name: hash_rows
    description: Across two connections, one side's hashes of each row and value in some buckets.
  - name: conclude_comparison
    description: Across two connections, the result of the counts that the hashes gave.
