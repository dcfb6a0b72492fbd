"""The report's templates."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from reeltext.metrics.intervals import MIN_CLUSTERS
from reeltext.web.report.table import GROUP_TITLES


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("reeltext.web.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["percent"] = lambda share: f"{100 * share:.1f}%"
    templates.globals |= {"groups": GROUP_TITLES, "min_videos": MIN_CLUSTERS}
    return templates
