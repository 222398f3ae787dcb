"""What word processors, web pages and other habits of typing leave in a recipe's line."""

import re

DECIMAL_COMMA = "If a comma here is a decimal comma, write a point: 0.5, not 0,5."
COLOUR = "A # starts a comment, so a colour's code goes in quotes: '#1d3557'."
NO_COLON = "A key is followed by a colon and a space, as in `seed: 0`."

_SIGNS = {
    r"^\s*\t|:\t|-\t": "This line has a tab. YAML is indented with spaces.",
    "[\u2018\u2019\u201c\u201d]": "This line has curly quotes. Use straight ones, or none.",
    "[\u2013\u2014\u2212]": "This line has a long dash or a minus sign. Use a hyphen.",
    "[\u2000-\u200a\u202f\u3000]": "This line has a special space. Type an ordinary one.",
    "\ufffd": "This line has characters that could not be read. Save the file as UTF-8.",
    r'"[^"]*\\': "Between double quotes, \\ is an escape. Divide folders with / instead.",
    "^```": "Remove the ``` lines, which only mark code on a page.",
    r"(?<![0-9][,.])(?<![0-9])[0-9]+,[0-9]+(?![0-9]|[,.][0-9]|[^(]*\))": DECIMAL_COMMA,
}


def suspect(line: str) -> str:
    """The remedy for a slip in a line that is known to have a problem, if it shows one."""
    if re.search(r"[\s\[,]#[0-9a-fA-F]{6}\b", line[:1000]):
        return COLOUR
    code = re.split(r"(?:^|\s)#", line[:1000])[0]
    return next((remedy for sign, remedy in _SIGNS.items() if re.search(sign, code)), "")
