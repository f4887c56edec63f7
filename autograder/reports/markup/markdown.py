"""Markdown as Jupyter shows it, except that nothing can run, fetch, link or hide."""

import html
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from autograder.notebook.cells import Image
from autograder.notebook.written import detach_pictures
from autograder.reports.markup.budget import Budget
from autograder.reports.markup.maths import replace_formulas
from autograder.reports.markup.pictures import picture, problem

# Text past either of these is shown plain, since parsing or cleaning it could take seconds.
MAX_LENGTH = 60_000
MAX_TAGS = 4000

_TAGS = """
    b big blockquote br caption center cite code dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i ins kbd li
    mark ol p pre q s small span strike strong sub sup table tbody td tfoot th thead tr tt u ul
"""
# A tag that we know, in which each attribute has a value and none is a script. Any other `<` is text.
_ATTRIBUTE = r"""\s++(?!on)[\w-]++\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+)"""
_TAG = re.compile(rf"</?(?P<name>{'|'.join(_TAGS.split())}|img)(?:{_ATTRIBUTE})*+\s*/?>|<", re.IGNORECASE)
_IMG = re.compile(r"<img\b[^<>]*>", re.IGNORECASE)
_ADDRESS = re.compile(r"""\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
_PART_LABEL = re.compile(r"\(?(?:[a-z]|[ivx]+|\d+[a-z]?)[).:](?:\s|$)", re.IGNORECASE)
# Unicode keeps these two characters for a program's own use.
_STAND_IN = re.compile("\ufdd0([0-9]+)\ufdd1")
_LIST_NUMBER = re.compile(r"^[ \t>]*\d+[.)](?=\s)", re.MULTILINE)
_PICTURE = re.compile(r"!\[[^][]*\](?:\([^()]*\)|\[[^][]*\])|<img\b[^<>]*>|^\[[^][]*\]: *<?attachment:\w+", re.I | re.M)
_BARE_TAG = re.compile(r"</?\w+>")
_TIMES = re.compile(r"(?<=[^\W_]|[)\]\ufdd1])\*+(?=[^\W_]|[(\[\ufdd0])")
_WORD = re.compile(r"[^\W_]+")

_cleaner = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={"ol": {"start"}, "li": {"value"}} | dict.fromkeys(("td", "th"), {"colspan", "rowspan", "style"}),
    # No stand-in can be in an attribute, so what replaces it is always outside any tag.
    attribute_filter=lambda tag, name, value: value if re.fullmatch(r"[0-9]{1,9}|text-align:\w+", value) else None,
)


class Renderer:
    """Renders the text of one cell, or of one answer, with the pictures that the text may name."""

    def __init__(
        self, budget: Budget, attached: Sequence[tuple[str, Image]] = (), files: Mapping[str, bytes] | None = None
    ) -> None:
        self.budget = budget
        self._attached = dict(attached)
        self._unused = dict(attached)
        self._files = {name.rpartition("/")[2]: content for name, content in (files or {}).items()}
        self._finished: list[Markup] = []

    def markdown(self, source: str) -> Markup:
        source = self._detached(source)
        if len(source) > MAX_LENGTH or source.count("<") > MAX_TAGS or not self.budget.markdown.allows(len(source)):
            return Markup("<pre>{}</pre>").format(source)
        text = replace_formulas(source, self._stand_in)
        rendered = _parser.render(text, {"renderer": self})
        shown = self._restored(rendered)
        if _loses_words(text, rendered):
            notice = problem("Markdown hides some of this. As typed:")
            shown += Markup("<p>{}</p><pre>{}</pre>").format(notice, source)
        return shown

    def html(self, source: str) -> Markup:
        """An output such as a DataFrame, whose scripts and styles are not the student's words."""
        if source.count("<") > MAX_TAGS:
            return problem("This output is too large to show.")
        return self._restored(_IMG.sub(lambda tag: self.img_tag(tag[0]), self._detached(source)))

    def unused_pictures(self) -> list[Markup]:
        return [picture(image, f"The picture {name}", self.budget) for name, image in self._unused.items()]

    def named_picture(self, address: str, description: str = "") -> str:
        name = unquote(address).removeprefix("attachment:")
        key = next((key for key in self._attached if unquote(key) == name), "")
        self._unused.pop(key, None)
        source = self._attached.get(key) or self._files.get(name.rpartition("/")[2])
        if source is None:
            return self._stand_in(problem(f"The picture {name[:200]} is not in the notebook. {description}".strip()))
        described = f"The picture “{description}”" if description else "A picture"
        return self._stand_in(picture(source, described, self.budget))

    def img_tag(self, tag: str) -> str:
        address = _ADDRESS.search(tag)
        return self.named_picture(html.unescape("".join(address.groups("")))) if address else str(escape(tag))

    def _detached(self, source: str) -> str:
        text, inline = detach_pictures(source.replace("\ufdd0", "\ufffd"))
        self._attached |= inline
        self._unused |= inline
        return text

    def _stand_in(self, finished: Markup) -> str:
        """Holds the place of HTML of our own, while the student's is parsed and cleaned."""
        self._finished.append(finished)
        return f"\ufdd0{len(self._finished) - 1}\ufdd1"

    def _restored(self, rendered: str) -> Markup:
        finished = {str(number): each for number, each in enumerate(self._finished)}
        return Markup(_STAND_IN.sub(lambda place: finished.pop(place[1], ""), _cleaner.clean(rendered)))


def _loses_words(text: str, rendered: str) -> bool:
    """Markdown drops some things, such as a table's surplus cells and a definition that no link uses."""
    typed = _LIST_NUMBER.sub("", _PICTURE.sub(" ", text))
    return not _word_counts(typed) <= _word_counts(rendered)


def _word_counts(markup: str) -> Counter[str]:
    return Counter(_WORD.findall(html.unescape(_BARE_TAG.sub(" ", markup))))


def _times_sign(state: StateInline, silent: bool) -> bool:
    """Stars between two terms are arithmetic. As emphasis they would turn 2*3*4 into 234."""
    stars = _TIMES.match(state.src, state.pos, state.posMax)
    if stars is None:
        return False
    if not silent:
        state.pending += stars[0]
    state.pos = stars.end()
    return True


def _list_item(_: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """An item keeps the number that was typed, unless that is the 1 which asks Markdown to count."""
    number = tokens[index].info
    return "<li>" if number in ("", "1") else f'<li value="{number}">'


def _raw_html(_: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Renderer]) -> str:
    def keep_or_escape(tag: re.Match[str]) -> str:
        if not tag["name"]:
            return "&lt;"
        return env["renderer"].img_tag(tag[0]) if tag["name"].lower() == "img" else tag[0]

    return _TAG.sub(keep_or_escape, tokens[index].content)


def _image(_: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Renderer]) -> str:
    token = tokens[index]
    return env["renderer"].named_picture(str(token.attrs["src"]), _STAND_IN.sub("…", token.content))


def _link_end(_: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """A link's address is shown, since a click would take the reader to a page of the student's choosing."""
    link = next(tokens[i] for i in range(index, -1, -1) if tokens[i].type == "link_open")
    return "</a>" if link.markup == "autolink" else f"</a> ({escape(unquote(str(link.attrs['href'])))})"


def _line_end(_: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Lines are joined, except that a part such as "b)" starts a new one."""
    following = next((token.content for token in tokens[index + 1 : index + 4] if token.content), "")
    return "<br>\n" if _PART_LABEL.match(following) else "\n"


_parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_parser.inline.ruler.before("emphasis", "times_sign", _times_sign)
_parser.add_render_rule("list_item_open", _list_item)
_parser.add_render_rule("html_block", _raw_html)
_parser.add_render_rule("html_inline", _raw_html)
_parser.add_render_rule("image", _image)
_parser.add_render_rule("link_close", _link_end)
_parser.add_render_rule("softbreak", _line_end)
