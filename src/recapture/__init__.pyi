from .errors import InputError as InputError
from .summary import Summary as Summary
from .views import plots as plots
from .exact.binomial import binomial as binomial
from .exact.petersen import petersen as petersen
from .planning.visits import design_visits as design_visits
