import re


def extract(text):
    found = re.search(r"answer is \(?([A-D])", text)
    return found[1] if found else None
