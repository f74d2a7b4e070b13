"""The result of `analyze`, with its report."""

from tenor.analysis.result import Result
from tenor.report.page import framed, render


class Analysis(Result):
    __doc__ = Result.__doc__

    def report(self) -> str:
        return render(self.summary, self.trends, self.point_trends)

    def _repr_html_(self) -> str:
        return framed(self.report())
