"""A statement's LaTeX as one line of text, for a terminal."""

import html
import re
from xml.etree.ElementTree import Element

MAX_LENGTH = 5000

# The converter garbles sized delimiters, and plain ones read as well.
SIZES = re.compile(r"\\(?:[bB]igg?[lr]?|textstyle|displaystyle)(?![A-Za-z])")
FUNCTIONS = re.compile(r"\\(log|ln|exp|det|arg)(?![A-Za-z_^])")  # it sets these with no space about them

SPACED = set("≤≥=<>≠⇒⟺∈⊂∩⪰⪯≻≺+−∣") | {"min", "max", "sup", "inf"}
ACCENTS = {"^": "\u0302", "~": "\u0303", "¯": "\u0304", "ˇ": "\u030c"}
SUPERSCRIPTS = {"2": "²", "3": "³", "4": "⁴", "−1": "⁻¹", "⊤": "ᵀ", "*": "*", "′": "′"}


def parsed(latex: str) -> Element:
    """As MathML. The converter's errors have no common class."""
    from latex2mathml.converter import convert_to_element  # it is slow to import, and most commands show no formula

    if len(latex) > MAX_LENGTH:
        raise ValueError
    [row] = convert_to_element(FUNCTIONS.sub(r"\\,\\mathrm{\1}\\,", SIZES.sub(" ", latex)))
    return row


def text_of(node: Element) -> str:
    text = html.unescape(node.text or "")
    if text.startswith("\\") and node.tag != "mtext":  # a command that the converter does not know
        raise ValueError
    return text


def as_text(latex: str) -> str:
    """Fractions and roots get brackets wherever they could be misread. Anything unknown leaves it all as typed."""
    if not re.search(r"[\\^_]", latex):
        return latex
    try:
        line = " ".join(_linear(parsed(latex)).split())
    except Exception:
        return latex
    line = re.sub(r"(?<=[(\[{⟨]) | (?=[)\]}⟩,;])", "", line)
    return re.sub(r"(^|[(\[{]|[≤≥=<>,] )− ", r"\1−", line)  # a sign, and no subtraction


def _linear(node: Element) -> str:
    text, parts = text_of(node), [_linear(child) for child in node]
    match node.tag, parts:
        case "mi" | "mn" | "mo" | "mtext", []:
            return f" {text} " if text in SPACED else ", " if text == "," else text
        case "mspace", []:
            return " "
        case "mrow" | "mstyle", _:
            return "".join(parts)
        case "mfrac", [top, bottom] if "linethickness" not in node.attrib:
            return f"({_grouped(top)}/{_grouped(bottom)})"
        case "msqrt", _:
            return f"√{_grouped(''.join(parts))} "
        case "mover", [base, accent] if accent in ACCENTS and len(base) == 1:
            return base + ACCENTS[accent]
        case "msub", [base, below]:
            return f"{base.rstrip()}_{_script(below)}"
        case "msup", [base, above]:
            return base.rstrip() + _raised(above)
        case "msubsup", [base, below, above]:
            return f"{base.rstrip()}_{_script(below).rstrip()}{_raised(above)}"
    raise ValueError


def _grouped(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"(.|\d+)[²³]?", text) else f"({text})"


def _script(text: str) -> str:
    text = re.sub(r" *([^\w ]) *", r"\1", text.strip())
    return f"{text} " if len(text) == 1 else f"{{{text}}} "


def _raised(text: str) -> str:
    return SUPERSCRIPTS.get(text.replace(" ", "")) or f"^{_script(text)}"
