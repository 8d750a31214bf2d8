"""From a value that someone points at to patterns that find its like on other pages.

Take `6.50`, on a page that shows `Price: £6.50`:

- A *reading* is a pattern that reaches a text, here `*Price => $X` or an OLL path (`readings`).
- A *cut* trims the value out of that text, here by dropping the `£` (`trimming`).
- A *way* is a reading with a cut (`ways`).
- A *scope* is where one value is sought: a page, or one row of it.
- *Wording* is text that most of the site's pages have, as against one page's data (`template`).
- A *cost* guesses how easily a change of layout breaks a way. Lower is safer.

`proposals` and `candidates` make hundreds of ways to the example. `trial` runs each on the other pages, and
scores its values by `likeness` less `damage`. `contest` picks the winners, and `agreement` adds checks.

The weights were tuned on the accuracy workloads of `htmlql bench`. Run those after changing one.
"""
