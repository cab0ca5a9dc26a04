from .errors import InputError as InputError
from .summary import Summary as Summary
from .views import plots as plots
