"""Evaluators of one round of Datalog clauses: `pydatalog`, `seminaive`, and `auto`, which picks one.

All read `relations`, whose rows come in `batches`, and in a recursion are `growing`. `logic` serves
`pydatalog`, and the rest `seminaive`:

1. On large relations, `exact_joins` simplifies a clause for what `census` finds in them or their `origins`,
   and `planner` picks the `plans` stages that `costs` rates cheapest. `forks` keeps independent parts apart.
2. `codegen` writes each stage as a Python function, with `loops`, `builtin_calls` and `lookups`.
3. `tables` hands that function one run's `indexes`, `ranges`, and functions wrapped by `remembering`.
"""
