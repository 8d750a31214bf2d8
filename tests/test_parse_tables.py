"""ply's stored tables, which spare each start their making. Run this file to write them again."""

from pathlib import Path

from ply import lex, yacc

from htmlql.translator import grammar, parse
from htmlql.translator.lexer import Words

HEADER = "# Written by tests/test_parse_tables.py.\n# mypy: ignore-errors\n# ruff: noqa\n# fmt: off\n"


def fresh_parser(**options):
    return yacc.yacc(module=grammar.Grammar(), tabmodule="fresh_tables", debug=False, **options)


def test_the_stored_tables_are_those_of_the_grammar():
    from htmlql.translator import parsetab

    fresh, rules = fresh_parser(write_tables=False), grammar.Grammar()
    reflected = yacc.ParserReflect({name: getattr(rules, name) for name in dir(rules)})
    reflected.get_all()
    assert parsetab._lr_signature == reflected.signature(), f"run python {__file__}"
    assert parsetab._lr_action == {state: row for state, row in fresh.action.items() if row}
    assert parsetab._lr_goto == {state: row for state, row in fresh.goto.items() if row}
    assert [each[:4] for each in parsetab._lr_productions] == [
        (each.str, each.name, each.len, each.func) for each in fresh.productions
    ]


def test_the_lexer_is_the_one_that_ply_makes_after_checking_its_rules():
    assert parse._tables()[0].lexretext == lex.lex(module=Words()).lexretext


if __name__ == "__main__":
    fresh_parser()
    written = Path(grammar.__file__).with_name("fresh_tables.py")
    written.with_name("parsetab.py").write_text(
        HEADER + written.read_text().partition("fresh_tables.py\n")[2]
    )
    written.unlink()
