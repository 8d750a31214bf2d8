"""clingo_count.py FACTS RULES: how many atoms the grounder derives from the facts."""

import json
import sys

from clingo import Control


def main(facts: str, rules: str) -> None:
    control = Control()
    control.load(facts)
    control.ground([("base", [])])
    given = len(control.symbolic_atoms)
    control.add("rules", [], rules)
    control.ground([("rules", [])])
    # Stratified rules need no solving, and this is cheaper than #count or a loop over the atoms.
    print(json.dumps({"Pairs": len(control.symbolic_atoms) - given}))


if __name__ == "__main__":
    main(*sys.argv[1:])
