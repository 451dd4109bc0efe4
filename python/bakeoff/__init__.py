"""Which classifier is best, is the difference real, and how well will the winner do on new rows?

>>> run = bakeoff.compare(frame, target="diagnosis")
>>> run.verdict.best, run.verdict.estimate
>>> run.predict(new_frame)
"""

from typing import TYPE_CHECKING

from bakeoff._commands import Difference, compare, differ, open, test
from bakeoff._errors import Error, InputError
from bakeoff._native import VERSION
from bakeoff._run import Run, Verdict

if TYPE_CHECKING:
    from bakeoff._classifier import Classifier as Classifier
else:

    def __getattr__(name):
        # Only `Classifier` and `estimators=` need scikit-learn, which is slow to import.
        if name != "Classifier":
            raise AttributeError(f"module 'bakeoff' has no attribute {name!r}")
        from bakeoff._classifier import Classifier

        return Classifier


__version__ = VERSION
__all__ = ["Difference", "Error", "InputError", "Run", "Verdict", "compare", "differ", "open", "test"]
