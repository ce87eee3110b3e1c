"""From a page's visual share to its type."""

from datagen.records import PageType

TEXT_BELOW = 0.15
VISUAL_ABOVE = 0.7


def type_of(visual_share: float) -> PageType:
    if visual_share < TEXT_BELOW:
        return "text"
    return "visual" if visual_share > VISUAL_ABOVE else "mixed"
