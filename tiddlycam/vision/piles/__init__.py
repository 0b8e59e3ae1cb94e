"""Finds winks, and works out which lies on which."""

from tiddlycam.vision.piles.close_up import read_close_up
from tiddlycam.vision.piles.learn import keep_learning, learn_set, wink_diameters
from tiddlycam.vision.piles.pot import PotChange, pot_change, read_pot
from tiddlycam.vision.piles.read import read_region, read_table

__all__ = [
    "PotChange",
    "keep_learning",
    "learn_set",
    "pot_change",
    "read_close_up",
    "read_pot",
    "read_region",
    "read_table",
    "wink_diameters",
]
