"""The comma-separated items of a call, subscript or import, with the blanks and comments between them."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Item:
    text: str
    keyword: str | None = None
    bare: bool = False
    """A generator or walrus that needs parentheses anywhere but here."""
    before_comma: str = ""
    after: str = ""
    """Blanks and comments up to the next item or the closing bracket."""

    @property
    def value(self) -> str:
        return f"({self.text})" if self.bare else self.text


@dataclass
class Listing:
    opening: str
    lead: str
    items: list[Item] = field(default_factory=list)
    trailing_comma: bool = False
    closing: str = ""

    def __str__(self) -> str:
        parts = [self.opening, self.lead]
        for item in self.items:
            comma = "," if self.trailing_comma or item is not self.items[-1] else ""
            parts += [item.text, item.before_comma, comma, item.after]
        return "".join([*parts, self.closing])

    @property
    def has_comments(self) -> bool:
        return "#" in self.lead or any("#" in item.before_comma + item.after for item in self.items)

    def remove(self, position: int) -> None:
        """Take an item out. Every comment stays."""
        item = self.items.pop(position)
        before, after = self.items[position - 1].after if position else self.lead, item.before_comma + item.after
        if "#" in after:
            gap = before + after.lstrip() if "\n" in before else after
        elif position == len(self.items):
            gap = _line_ends(before) + _last_line(after) if "#" in before else after
        else:
            gap = after if "\n" in after and "\n" not in before else before
        if position:
            self.items[position - 1].after = gap
        else:
            self.lead = gap if self.items or "#" in gap else ""

    def insert(self, position: int, text: str, keyword: str | None = None) -> None:
        """Add an item, on a line of its own where the others have one."""
        gaps = [item.after for item in self.items[:-1]] or [self.lead]
        between = _plain(gaps[-1]) if all("\n" in gap for gap in gaps) else " "
        item = Item(text, keyword, after=between)
        if position == len(self.items):
            item.after = ""
            if self.items:
                last = self.items[-1]
                end = last.before_comma + last.after
                last.text, last.bare, last.before_comma = last.value, False, ""
                last.after = _line_ends(end) + _last_line(between) if "#" in end else between
                item.after = _plain(end)
        self.items.insert(position, item)


def _last_line(gap: str) -> str:
    return gap.rpartition("\n")[2]


def _line_ends(gap: str) -> str:
    return gap.removesuffix(_last_line(gap))


def _plain(gap: str) -> str:
    """The gap without its comments and empty lines."""
    if "\n" not in gap or ("#" not in gap and gap.lstrip(" ").startswith("\\")):
        return gap
    return ("\r\n" if "\r\n" in gap else "\n") + _last_line(gap)
