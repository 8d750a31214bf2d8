"""Seeded tables, and programs that join, negate and recurse over them."""

import random

from htmlql.facts.model.objects import Attributed, Link, List, Number

FIELDS = ["A", "B", "C"]
DOMAINS = [
    ["a", "b", "c", "d"],
    ["1", "2", "3", "10"],
    [Number(n) for n in (1, 2, 3, 10)],
    ["a", "b", "c", None],
    ["1", Number(1), Number("1.0"), "01", Number(2), "b"],
    ["a", "b", Link("a", "p0"), List(["a"])],
]


def random_tables(rng, everything):
    domain = rng.choice([*DOMAINS, *DOMAINS[:3]] if everything else DOMAINS[:3])

    def table():
        rows = [[rng.choice(domain) for _ in FIELDS] for _ in range(rng.randint(2, 5))]
        return List(List(map(Attributed, FIELDS, row)) for row in rows)

    return {f"p{number}": table() for number in range(rng.randint(1, 2))}


def record(terms):
    return "{" + ", ".join(f"{field} => {term}" for field, term in zip(FIELDS, terms, strict=False)) + "}"


def random_body(rng, widths, lower, everything):
    """`lower` are the results that it may negate."""
    pool, conditions, bound = ["$W", "$X", "$Y", "$Z"][: rng.randint(2, 4)], [], []
    for _ in range(rng.choice([1, 2, 2, 3, 3, 4])):
        name = rng.choice(list(widths))
        terms = [rng.choice(pool) if rng.random() < 0.9 else rng.choice(["$", "a", "1"]) for _ in FIELDS]
        terms = [rng.choice(pool), *terms[1 : widths[name]]]
        conditions.append(f"{name} : {{{record(terms)}}}")
        bound += [term for term in terms if term in pool]
    if rng.random() < 0.4:
        name = rng.choice(lower)
        terms = [rng.choice([*bound, *bound, "$", "$Free"]) for _ in range(widths[name])]
        conditions.append(f"not {name} : {{{record(terms)}}}")
    while everything and rng.random() < 0.45:
        forms = ["{}", "{}", "{}", "{}", "number({})", "{} + 1", "{} - {}", "abs({} - {})", "{} * 2"]
        left = rng.choice(forms).format(*rng.choices(bound, k=2))
        test = rng.choice(["!=", "!=", "!=", "=", "<", "<=", ">", ">="])
        conditions.append(f"{left} {test} {rng.choice([*bound, *bound, '2'])}")
    return ", ".join(conditions), bound


def random_logic(seed, everything=False):
    """With `everything`, also what the brute-force reading leaves out."""
    rng = random.Random(seed)
    widths = {"e": 2, "f": 3}
    rules = [
        "e : {{A => $X, B => $Y}} :- $U : {{A => $X, B => $Y}}.",
        "f : {{A => $X, B => $Y, C => $Z}} :- $U : {{A => $X, B => $Y, C => $Z}}.",
    ]
    for name in ["g", "h"][: rng.randint(1, 2)]:
        lower, width = list(widths), rng.randint(1, 3)
        for _ in range(rng.choice([1, 2, 2, 3])):
            body, bound = random_body(rng, widths, lower, everything)
            rules.append(f"{name} : {{{record([rng.choice(bound) for _ in range(width)])}}} :- {body}.")
            if rng.random() < 0.6:
                widths[name] = width
        widths[name] = width
    body, bound = random_body(rng, widths, list(widths), everything)
    heads = ["{N => count(@1)}", "{N => count(@1)}", "{{A => @1, B => @2}}"]
    if everything:
        heads += ["{@1 => count(@2)}", "{Xs => {@1}, Ys => {@2}}", "{{K => @3, Xs => {@1}, Ys => {@2}}}"]
        heads += ["{Xs => [@1], Ys => [@2]}", "{@1, @2}", "{Lo => min(@1), N => count_distinct(@2)}"]
        heads += ["{Xs => {@1}, Ys => {@2}, Z => last(@3)}", "{{K => @1, Hi => max(@2), S => sum(@3)}}"]
        heads += ["{{N => count(@1), K => @2, L => [@1], F => first(@3)}}", "{@1 => @2}", "{@1}"]
    head = rng.choice(heads)
    for mark in ("@1", "@2", "@3"):
        head = head.replace(mark, rng.choice(bound))
    rules.append(f"out : {head} :- {body}.")
    return random_tables(rng, everything), "\n".join(rules)
