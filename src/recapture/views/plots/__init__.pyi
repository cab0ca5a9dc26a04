from .style import save as save
from .one_sample import binomial as binomial
from .one_sample import petersen as petersen
from .visits import design_visits as design_visits
