"""A statement's LaTeX as MathML, which browsers typeset with no script or font of ours."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

MAX_LENGTH = 5000
TAGS = {"mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mfrac", "msqrt", "mroot", "mpadded"}
TAGS |= {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
ATTRIBUTES = {"stretchy", "mathvariant", "width", "accent", "displaystyle", "linethickness", "lspace", "rspace"}
BREAKS = {"≤", "≥", "=", "⇒", "⟺", "+"}

# The converter garbles sized delimiters, and plain ones read as well.
SIZES = re.compile(r"\\(?:[bB]igg?[lr]?|textstyle|displaystyle)(?![A-Za-z])")
FUNCTIONS = re.compile(r"\\(log|ln|exp|det|arg)(?![A-Za-z_^])")  # it sets these with no space about them


def typeset(latex: str) -> Markup:
    """In pieces, between which a line may break. What cannot be converted is shown as it was typed."""
    try:
        if len(latex) > MAX_LENGTH:
            raise ValueError
        [row] = convert_to_element(FUNCTIONS.sub(r"\\,\\mathrm{\1}\\,", SIZES.sub(" ", latex)))
        pieces = [Markup()]
        for node in row:
            pieces += [Markup()] * (html.unescape(node.text or "") in BREAKS or node.tag == "mtext")
            pieces[-1] += _written(node)
    except Exception:  # the converter's errors have no common class
        return Markup("<code>{}</code>").format(latex)
    return Markup().join(Markup('<math displaystyle="true">{}</math>').format(piece) for piece in pieces if piece)


def _written(node: Element) -> Markup:
    """The converter's own writer would let markup in `\\text` through."""
    if node.tag not in TAGS:
        raise ValueError
    text = html.unescape(node.text or "")
    if text.startswith("\\") and node.tag != "mtext":  # a command that it does not know
        raise ValueError
    attributes = {name: value for name, value in node.attrib.items() if name in ATTRIBUTES}
    if text in ("|", "‖", "(", ")", "[", "]", "{", "}", "⟨", "⟩", "/"):
        attributes |= {"stretchy": "false", "lspace": "0", "rspace": "0"}
    if text == "+":  # at the start of a piece it would be taken for a sign
        attributes["form"] = "infix"
    opening = Markup().join(Markup(' {}="{}"').format(name, value) for name, value in attributes.items())
    return Markup("<{0}{1}>{2}{3}</{0}>").format(node.tag, opening, escape(text), Markup().join(map(_written, node)))
