import io

from ply import yacc


def build_log(grammar):
    """What ply says of a grammar. It reports conflicts only when debugging."""
    log = io.StringIO()
    yacc.yacc(
        module=grammar,
        debug=True,
        debuglog=yacc.NullLogger(),
        errorlog=yacc.PlyLogger(log),
        write_tables=False,
    )
    return log.getvalue()
