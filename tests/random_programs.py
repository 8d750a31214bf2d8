"""Seeded pages and programs over a tiny vocabulary, so that patterns often match."""

import random

from htmlql.facts.model.objects import Attributed, Link, List, Number, line, text_of

WORDS = ["a", "b", "c", "1", "True"]
URLS = ["p0", "p1", "p2"]
ANY_HEADS = [
    "{KEY}", "{KEY => VALUE}", "{KEY => {VALUE}}", "[KEY]", "[{K => KEY, Vs => [VALUE]}]",
    "{{Ks => [KEY], Vs => [VALUE]}}", "{KEY => first(VALUE)}", "{Last => last(VALUE), Ks => {KEY}}",
]  # fmt: skip


def random_object(rng, depth=3):
    kind = rng.random() if depth else 0
    if kind < 0.25:
        return Number(1) if rng.random() < 0.05 else rng.choice(WORDS)
    if kind < 0.4:
        return Link(random_object(rng, rng.random() < 0.2), rng.choice([*URLS, "gone"]))
    if kind < 0.75:
        return Attributed(random_object(rng, rng.random() < 0.25), random_object(rng, depth - 1))
    if kind < 0.8:
        parts = [rng.choice(WORDS), Link(rng.choice(WORDS), rng.choice(URLS))]
        return line(parts, " ".join(map(text_of, parts)))
    return List(random_object(rng, depth - 1) for _ in range(rng.randint(0, 3)))


def random_fields(rng):
    return [Attributed(word, random_object(rng, 1)) for word in rng.sample(WORDS[:3], rng.randint(1, 3))]


def random_page(rng):
    """Some have fields of their own, and some a record with fields like them."""
    parts = [random_object(rng) for _ in range(rng.randint(2, 4))]
    parts += random_fields(rng) if rng.random() < 0.4 else []
    return List([*parts, List(random_fields(rng))] if rng.random() < 0.3 else parts)


def random_pages(rng):
    return {url: random_page(rng) for url in URLS}


class Writer:
    """Writes one rule. With `everything`, also what the brute-force reading leaves out."""

    def __init__(self, rng, everything=False):
        self.rng = rng
        self.everything = everything
        self.bound = []
        self.optional = set()
        self.count = 0
        self.monotone = False

    def variable(self):
        if self.bound and self.rng.random() < 0.25:
            return self.rng.choice(self.bound)
        self.count += 1
        self.bound.append(f"$V{self.count}")
        return self.bound[-1]

    def simple(self):
        kind = self.rng.random()
        if kind < 0.5:
            return self.variable()
        if kind < 0.6:
            return "$"
        if kind < 0.7:
            if self.everything and kind < 0.66:
                return f"/(?P<{self.variable()[1:]}>[a-c1].*)/"
            return self.rng.choice(["/[ab]/", "/a b/", "/^t/i"])
        return self.rng.choice(WORDS)

    def pattern(self, depth):
        kind = self.rng.random() if depth else 0
        if kind < 0.15:
            return self.simple()
        if kind < 0.42:
            return f"{self.simple()} => {self.pattern(depth - 1)}"
        if kind < 0.52:
            link = f"{self.simple()}<{self.rng.choice([self.variable, str])()}>"
            return link if self.rng.random() < 0.6 else f"({link} : {self.group(depth - 1)})"
        if kind < 0.57:
            fields = (
                f"{word} => {self.pattern(self.rng.random() < 0.2)}" for word in self.rng.sample(WORDS[:3], 2)
            )
            return f"{self.rng.choice(['*', '*', '*^1 '])}{{{', '.join(fields)}}}"
        if kind < 0.72:
            return f"{self.rng.choice(['*', '*', '*', '*^1 ', '*^0 '])}{self.starless(depth)}"
        if kind < 0.85:
            return self.group(depth - 1)
        if kind < 0.9:
            return f"[{self.simple()}, {self.pattern(depth - 1)}]"
        if kind < 0.95:
            shared = self.variable()
            return f"({self.rng.choice(WORDS)} => {shared} | {shared}<> | [{shared}, a])"
        return f"({self.variable()} ~ {self.rng.choice([self.group, self.link_or_word])(depth - 1)})"

    def link_or_word(self, depth):
        return self.rng.choice(["<>", "a", "/b/", "b => $"])

    def starless(self, depth):
        saved = list(self.bound)
        while (found := self.pattern(depth)).startswith("*"):
            self.bound = list(saved)
        return found

    def group(self, depth):
        members = [self.pattern(depth) for _ in range(self.rng.choice([1, 1, 2]))]
        kind = 1 if self.monotone else self.rng.random()
        if kind < 0.3:
            saved = list(self.bound)
            members.insert(self.rng.randint(0, 1), ("not " if kind < 0.15 else "?") + self.pattern(depth))
            self.optional |= {*self.bound} - {*saved}
            self.bound = saved if kind < 0.15 else self.bound
        return "{" + ", ".join(members) + "}"

    def read(self, result, field, in_cycle=False):
        self.monotone = in_cycle
        inner = self.rng.choice([self.variable, self.variable, lambda: self.pattern(1)])()
        value = f"{{{inner}}}" if field == "Vs" else inner
        star = self.rng.choice(["", "", "*"])
        found = f"{result} : {{{star}{{K => {self.variable()}, {field} => {value}}}}}"
        self.monotone = False
        return found

    def condition(self, results):
        kind = self.rng.random()
        saved, negated = list(self.bound), bool(self.bound) and self.rng.random() < 0.2
        subjects = [name for name in self.bound if self.everything or name not in self.optional]
        if kind < 0.3 and results:
            found = self.read(*self.rng.choice(results))
        elif kind < 0.45 and subjects:
            found = f"{self.rng.choice(subjects)} ~ {self.pattern(2)}"
        elif kind < 0.6 and subjects:
            found = f"{self.rng.choice(subjects)} : {self.group(2)}"
        elif kind < 0.75 and self.bound and self.everything:
            left, right = self.rng.choice(self.bound), self.rng.choice([*self.bound, "1", "b", "{a, b}"])
            found = self.rng.choice(
                [
                    f"{left} = {right}",
                    f"{left} < {right}",
                    f"lower({left}) = text({right})",
                    f"{self.variable()} in {right}",
                ]
            )
        else:
            self.count += 1
            return f"$U{self.count} : {self.group(2)}"
        self.bound = saved if negated else self.bound
        return f"not {found}" if negated else found

    def rule(self, name, field, results, first=()):
        conditions = [*first, *(self.condition(results) for _ in range(self.rng.choice([1, 1, 2])))]
        key, value = (self.rng.choice(self.bound or ["a"]) for _ in range(2))
        head = {
            "V": f"{{{{K => {key}, V => {value}}}}}",
            "Vs": f"{{{{K => {key}, Vs => {{text({value})}}}}}}",
            "N": f"{{N => count({value})}}",
            "list": f"[{{K => {key}, V => {value}}}]",
            "any": self.rng.choice(ANY_HEADS).replace("KEY", key).replace("VALUE", value),
        }[field]
        return f"{name} : {head} :- {', '.join(conditions)}."


def random_case(seed, everything=False):
    rng = random.Random(seed)
    pages, rules, results = random_pages(rng), [], []
    if rng.random() < 0.5:
        field = rng.choice(["V", "Vs"])
        rules.append(Writer(rng, everything).rule("r", field, []))
        if rng.random() < 0.6:
            writer = Writer(rng, everything)
            rules.append(writer.rule("r", field, [], [writer.read("r", field, in_cycle=True)]))
        results.append(("r", field))
    rules.append(
        Writer(rng, everything).rule(
            "out", rng.choice(["V", "Vs", "any" if everything else "V", "N", "list"]), results
        )
    )
    return pages, "\n".join(rules)
