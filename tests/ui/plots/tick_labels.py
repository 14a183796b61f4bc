import re

_TO_ASCII = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")


def parse_label(label):
    """Return the number in a label such as "−1,500", "10⁻⁸" or "2×10⁻⁸"."""
    label = re.sub(r"(?<![×\d])10(?=[⁻⁰¹²³⁴-⁹])", "1×10", label)
    return float(label.replace("×10", "e").translate(_TO_ASCII))
