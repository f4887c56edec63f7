"""Checks each picture before it goes into a page, and shrinks large ones. A bad one becomes a message."""

import base64
import io
from urllib.parse import unquote
from xml.etree import ElementTree

import pillow_heif
from markupsafe import Markup
from PIL import Image as Pillow
from PIL import ImageOps

from autograder.errors import Unreadable
from autograder.notebook.cells import Image
from autograder.reports.markup.budget import Budget

MAX_BYTES = 40 * 2**20
MAX_PIXELS = 64_000_000
MAX_SVG_BYTES = 2**20
# A picture that is past either of these is shrunk.
SHOWN_SIDE = 2000
SHOWN_BYTES = 400_000

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "HEIF")
_SVG = "image/svg+xml"
_DAMAGED = "it is damaged, or is not a picture"
_TOO_LARGE = f"it has over {MAX_PIXELS // 10**6} million pixels"
_TOO_MANY = "it is past the limit on all the pictures of a page"
_Checked = tuple[str, bytes, tuple[int, int]]  # type, content and size

pillow_heif.register_heif_opener()


def problem(message: str) -> Markup:
    """Stands in the place of something that can't be shown."""
    return Markup('<span class="problem">{}</span>').format(message)


def picture(source: Image | bytes, description: str, budget: Budget | None = None) -> Markup:
    try:
        mime, content, (width, height) = _checked(source, budget or Budget())
    except Unreadable as cause:
        return problem(f"{description} can't be shown: {cause}.")
    encoded = base64.b64encode(content).decode()
    # With its size, the page does not jump as the picture is decoded.
    size = Markup(' width="{}" height="{}"').format(width, height) if width else ""
    return Markup('<img alt="{}"{} src="data:{};base64,{}">').format(description, size, mime, Markup(encoded))


def _checked(source: Image | bytes, budget: Budget) -> _Checked:
    size = len(source) if isinstance(source, bytes) else len(source.base64) * 3 // 4
    if size > MAX_BYTES:
        raise Unreadable(f"it is over the limit of {MAX_BYTES // 2**20} MB")
    if not (budget.pictures.allows(1) and budget.picture_bytes.allows(size)):
        raise Unreadable(_TOO_MANY)
    try:
        # Some editors leave out base64's padding, or escape it as in a URL.
        content = source if isinstance(source, bytes) else base64.b64decode(unquote(source.base64) + "==")
        if isinstance(source, Image) and source.mime == _SVG:
            return _drawing(content)
        return _raster(content, budget)
    except Unreadable:
        raise
    except Pillow.DecompressionBombError:
        raise Unreadable(_TOO_LARGE) from None
    except Exception:  # each of Pillow's decoders has errors of its own
        raise Unreadable(_DAMAGED) from None


def _raster(content: bytes, budget: Budget) -> _Checked:
    with Pillow.open(io.BytesIO(content), formats=_FORMATS) as opened:
        is_small = len(content) <= SHOWN_BYTES and max(opened.size) <= SHOWN_SIDE
        opened.draft(None, (SHOWN_SIDE, SHOWN_SIDE))  # a JPEG can be decoded at a smaller size
        if opened.width * opened.height > MAX_PIXELS:
            raise Unreadable(_TOO_LARGE)
        if not budget.pixels.allows(opened.width * opened.height):
            raise Unreadable(_TOO_MANY)
        if opened.format == "PNG" and is_small:
            opened.verify()  # by its checksums, which is far quicker than decoding every plot of a class
            return "image/png", content, opened.size
        if opened.format == "JPEG" and is_small and not opened.getexif():
            opened.load()
            return "image/jpeg", content, opened.size
        # The width decides, so that a long screenshot can still be read.
        opened.thumbnail((SHOWN_SIDE, 4 * SHOWN_SIDE))
        upright = ImageOps.exif_transpose(opened).convert("RGBA")
    on_white = Pillow.alpha_composite(Pillow.new("RGBA", upright.size, "white"), upright)
    saved = io.BytesIO()
    on_white.convert("RGB").save(saved, "JPEG", quality=85)
    return "image/jpeg", saved.getvalue(), upright.size


def _drawing(content: bytes) -> _Checked:
    """A browser runs no script in a picture, but one that copies its own copies can keep it busy for ever."""
    if len(content) > MAX_SVG_BYTES:
        raise Unreadable(f"it is a drawing of over {MAX_SVG_BYTES // 2**20} MB")
    root = ElementTree.fromstring(content)
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        raise Unreadable(_DAMAGED)
    copied = {unquote(value).strip() for use in root.iterfind(".//{*}use") for value in use.attrib.values()}
    for element in root.iter():
        if f"#{element.get('id')}" in copied and element.find(".//{*}use") is not None:
            raise Unreadable("it is a drawing that is made of copies of copies")
    return _SVG, content, (0, 0)
