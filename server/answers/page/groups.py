"""The page of cluster_texts."""

from ..groups import Groups
from .data import Category, MapContent, PageTheme
from .listing import choose_rows
from .maps import MapInput, Sorting, map_content, typical_texts

_WORDS_IN_A_NAME = 3


def groups_content(report: Groups, given: MapInput) -> MapContent:
    view = report.view
    categories: list[Category] = []
    group_of_item: dict[int, int] = {}
    for number, group in enumerate(report.groups):
        category = Category(
            name=_name(group.keywords) or f"Group {number}",
            size=0,
            keywords=group.keywords,
            typical=typical_texts(view, group.members),
        )
        categories.append(category)
        group_of_item |= dict.fromkeys(group.members, number)

    indices = sorted(group_of_item)
    sorting = Sorting(categories, indices, [[group_of_item[index]] for index in indices])
    # A sample must not lose a small group.
    most_typical = {group.members[0] for group in report.groups}
    needed = [position for position, index in enumerate(indices) if index in most_typical]
    content = map_content("groups", view, sorting, choose_rows(len(indices), needed), given)
    for number, theme in enumerate(report.themes):
        name = _name(theme.keywords) or f"Theme {number}"
        content["themes"].append(PageTheme(name=name, keywords=theme.keywords, groups=theme.groups))
    return content


def _name(keywords: list[str]) -> str:
    return " · ".join(keywords[:_WORDS_IN_A_NAME])
