"""Words that hint at what a column means, in a season table or a log. Bars join them."""

import re

from recapture.tables.content import words_of

# In the names of columns
SPECIES = r"species|spp?|taxon|taxa|common name|commonname|scientific name"
DEAD = r"morts?|mortality|mortalities|dead|died|alive"
INCLUDED = r"included?|valid|use|used|usable|accept|accepted|ok|good|keep"
EXCLUDED = r"excluded?|void|voided|invalid|reject|rejected|omit|failed|discard|bad"
FISHING = r"fishing|fished|operat\w+|ops?|running|working|function\w*|active|spinning|deployed|sampled|effort"
GEAR = r"cones?|gear|traps|panels?|nets|rsts"

# In their values
VOID = r"void|voided|invalid|excluded?|rejected|failed|aborted|cancell?ed|do not use|not valid"
FILLED_IN = r"^(estimated?|est|interpolated|imputed|infilled|extrapolated|modell?ed)$"
NOT_FISHING = r"not (fishing|fished|operating|operational|running|in service|deployed|set)|did not (fish|run)"


def speaks_of(words: str, text: str) -> bool:
    """Whether a name or a value holds one of these words."""
    return bool(re.search(rf"\b({words})\b", words_of(text)))
