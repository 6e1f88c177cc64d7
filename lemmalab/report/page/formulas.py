"""A statement's LaTeX as MathML, which browsers typeset with no script or font of ours."""

from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

from lemmalab.report.formulas import parsed, text_of

TAGS = {"mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mfrac", "msqrt", "mroot", "mpadded"}
TAGS |= {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
ATTRIBUTES = {"stretchy", "mathvariant", "width", "accent", "displaystyle", "linethickness", "lspace", "rspace"}
BREAKS = {"≤", "≥", "=", "⇒", "⟺", "+"}


def typeset(latex: str) -> Markup:
    """In pieces, between which a line may break. What cannot be converted is shown as it was typed."""
    try:
        pieces = [Markup()]
        for node in parsed(latex):
            if text_of(node) in BREAKS or node.tag == "mtext":
                pieces.append(Markup())
            pieces[-1] += _written(node)
    except Exception:
        return Markup("<code>{}</code>").format(latex)
    return Markup().join(Markup('<math displaystyle="true">{}</math>').format(piece) for piece in pieces if piece)


def _written(node: Element) -> Markup:
    """The converter's own writer would let markup in `\\text` through."""
    if node.tag not in TAGS:
        raise ValueError
    text = text_of(node)
    attributes = {name: value for name, value in node.attrib.items() if name in ATTRIBUTES}
    if text in ("|", "‖", "(", ")", "[", "]", "{", "}", "⟨", "⟩", "/"):
        attributes |= {"stretchy": "false", "lspace": "0", "rspace": "0"}
    if text == "+":  # at the start of a piece it would be taken for a sign
        attributes["form"] = "infix"
    opening = Markup().join(Markup(' {}="{}"').format(name, value) for name, value in attributes.items())
    return Markup("<{0}{1}>{2}{3}</{0}>").format(node.tag, opening, escape(text), Markup().join(map(_written, node)))
