"""Finds LaTeX where Jupyter does, and writes it as MathML, which a browser draws with no script."""

import re
from collections.abc import Callable

import nh3
from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from autograder.reports.markup.pictures import problem

# The converter recurses, and a formula that nests too deeply would overflow its stack.
MAX_FORMULA = 4000

_TEXT_WITH_MATHS = r"\\text\{[^{}$\n]*+(?:\$[^{}$\n]++\$[^{}$\n]*+)++\}"
_IN_PARAGRAPH = rf"(?:{_TEXT_WITH_MATHS}|\\.|(?!\n[ \t]*\n)[^$\\]){{1,{10 * MAX_FORMULA}}}+"
_FORMULA = re.compile(
    rf"""
    ^[ \t>]*+(?P<fence>`{{3,}}+(?![^\n]*`)|~{{3,}}+) .*? (?:^[ \t>]*+(?P=fence)[`~]*[ \t]*$|\Z)  # code is left alone
    | (?P<ticks>`++) (?:[^\n]{{1,500}}?(?<!`)(?P=ticks)(?!`))?
    | \\\$
    | \$\$ (?P<display>(?:\\.|[^$\\]|\$(?!\$))++) \$\$
    | \$ (?P<inline>{_IN_PARAGRAPH}) \$
    | \\\\?\[ (?P<bracketed>(?:(?!\\\\?[\[\]]|\n\n).)++) \\\\?\]
    | \\\\?\( (?P<parenthesised>(?:(?!\\\\?[()]|\n\n).)++) \\\\?\)
    | (?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}} .{{0,{MAX_FORMULA}}}? \\end\{{(?P=name)\}})
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_DEFINITION = re.compile(r"\\([gex]?def|let|futurelet|\w*command|\w*environment)(?![a-zA-Z])")
# What Jupyter's MathJax accepts, and the converter spells differently.
_RESPELLINGS = {
    r"\\[hm]box\b": r"\\text",
    r"\\pmb\b": r"\\boldsymbol",
    r"\\(tiny|scriptsize|small|normalsize|large|Large|LARGE|huge|Huge)(?![a-zA-Z])": " ",
    r"\{split\}": "{aligned}",
    r"\{(eqnarray|align)\*?\}": "{align*}",
    r"\{(equation|gather)\}": r"{\1*}",
    r"\\tag\*?\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
}
_TEXT = re.compile(r"(\\text\w*\s*\{)([^{}$]*)\}")
_LINE_BREAK = re.compile(r"\\\\|\\newline\b")
_HUGE = re.compile(r"(?<![\d.])\d{3}")  # a length that would push the rest of the answer out of sight

_TAGS = """
    math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle merror mpadded mphantom menclose
    msub msup msubsup munder mover munderover mmultiscripts mprescripts mtable mtr mtd
"""
_ATTRIBUTES = """
    accent accentunder columnspan depth display displaystyle form height largeop linethickness lspace
    mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy style symmetric voffset width
"""
_STYLES = "text-align justify-items padding-left padding-right border-left border-right border-top border-bottom"

_converter = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True, ignore_unknown_commands=True)
_cleaner = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={"*": set(_ATTRIBUTES.split())},
    attribute_filter=lambda tag, name, value: None if _HUGE.search(value) else value,
    filter_style_properties=set(_STYLES.split()),
)


def replace_formulas(source: str, stand_in: Callable[[Markup], str]) -> str:
    """Takes the maths out of Markdown, whose rules would misread its `_`, `*` and `|`."""

    def replace(match: re.Match[str]) -> str:
        if latex := match["inline"] or match["parenthesised"]:
            return stand_in(formula(latex, display=False))
        if latex := match["display"] or match["bracketed"] or match["environment"]:
            return stand_in(formula(latex, display=True))
        return match[0]

    return _FORMULA.sub(replace, source)


def formula(latex: str, display: bool) -> Markup:
    """A formula that can't be drawn is shown as it was typed, with the cause."""
    if len(latex) > MAX_FORMULA:
        cause = f"it has over {MAX_FORMULA:,} characters"
    elif _DEFINITION.search(latex):
        cause = "it defines a command"  # which could expand without end
    else:
        try:
            mathml = _converter.convert_with_local_state(_respelt(latex), displaystyle=display)
            return Markup(_cleaner.clean(mathml))
        except LatexError as error:
            cause = str(error).partition(": ")[2].rstrip(".")
    return Markup("<code>{}</code> {}").format(latex, problem(f"This formula is shown as typed: {cause}."))


def _respelt(latex: str) -> str:
    for pattern, spelling in _RESPELLINGS.items():
        latex = re.sub(pattern, spelling, latex)
    latex = re.sub(_TEXT_WITH_MATHS, lambda text: re.sub(r"\$(.+?)\$", r"} \1 \\text{", text[0]), latex)
    latex = _TEXT.sub(lambda text: text[1] + re.sub(r"(?<!\\)([_%&#])", r"\\\1", text[2]) + "}", latex)
    # As a comment, the rest of "5% of the rows" would be hidden from the reader.
    latex = re.sub(r"(?<!\\)%", r"\\%", latex)
    if _LINE_BREAK.search(latex) and "\\begin" not in latex:
        return rf"\begin{{gathered}}{latex}\end{{gathered}}"
    return latex
