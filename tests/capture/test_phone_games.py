"""Two shots of the sample game, as phones would have filmed them. Forms are combined to keep this short."""

import pytest

from tests.capture import films
from tests.capture.sample_clip import QUICKLY, assert_called_right, cut
from tiddlycam.model.settings import Settings
from tiddlycam.record.formats.report import match_report
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.fold import read_match
from tiddlycam.session.score_recording import score_recording

pytestmark = films.marks

SECONDS = 9  # two shots
FALLING_RATE = r"fps=30,select=lt(t\,5)+not(mod(n\,3))"
HLG = "zscale=min=170m:rin=tv:tin=bt709:pin=bt709:t=arib-std-b67:p=bt2020:m=bt2020nc:npl=203,format=yuv420p10le"


@pytest.mark.parametrize(
    ("turns", "before", "after"),
    [(1, FALLING_RATE, f"null -vsync vfr {QUICKLY}"), (2, "fps=5", f"{HLG} {films.HEVC} -crf 20")],
    ids=["on its side, with a falling frame rate", "upside down, in HLG at 5 frames a second"],
)
def test_a_phones_recording_gives_the_same_shots(tmp_path, turns, before, after):
    path = cut(tmp_path / "phone.mov", SECONDS, f"-vf {before},{films.TURNED[turns]},{after}")
    library = Library()
    with library.open(score_recording([films.tag_turns(path, turns)], library, Settings())) as log:
        assert_called_right(match_report(read_match(log)), SECONDS)
