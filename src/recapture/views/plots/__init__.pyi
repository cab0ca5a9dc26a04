from .style import save as save
