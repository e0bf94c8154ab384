"""The page of cluster_texts."""

from ...call import Call
from ...html_page.data import Category, MapContent, PageTheme
from ...html_page.listing import choose_rows
from ...html_page.maps import Sorting, map_content, typical_texts
from ...pipeline.vectors import Embedded
from .report import Groups


def groups_content(call: Call, report: Groups, sample: Embedded, notes: list[str]) -> MapContent:
    """The rows of the sample, with the counts of all. `notes` hears of what the page leaves out."""
    view = report.view
    categories: list[Category] = []
    group_of_item: dict[int, int] = {}
    for number, group in enumerate(report.groups):
        category = Category(
            name=group.name,
            is_mixed=group.is_mixed,
            size=report.sizes[number],
            keywords=group.keywords,
            typical=typical_texts(view, group.members),
        )
        categories.append(category)
        group_of_item |= dict.fromkeys(group.members, number)

    indices = sorted(group_of_item)
    groups_of_item = [[group_of_item[index]] for index in indices]
    sorting = Sorting(categories, indices, groups_of_item, sample.vectors, len(report.results.indices), report.by)
    # A sample must not lose a small group.
    most_typical = {group.members[0] for group in report.groups}
    needed = [position for position, index in enumerate(indices) if index in most_typical]
    content = map_content("groups", view, sorting, choose_rows(len(indices), needed), notes, call.check_cancelled)
    for theme in report.themes:
        content["themes"].append(PageTheme(name=theme.name, keywords=theme.keywords, groups=theme.groups))
    return content
