import shutil
import wave

import av
import numpy as np
import pytest

from tests.annotate.filming import film, frames, tenths, told_time
from tests.record.matches import AWKWARD_NAMES, call, new_log, table
from tiddlycam.annotate import soundtrack
from tiddlycam.annotate.exports import export
from tiddlycam.annotate.lettering import font, font_with
from tiddlycam.annotate.panel import PanelContents, board, panel
from tiddlycam.model.entries import Calibrated, Kind, Played
from tiddlycam.model.errors import Refusal
from tiddlycam.record.library.matches import Library
from tiddlycam.record.match.fold import read_match

RED_WINK = (400.0, 200.0)


@pytest.fixture
def log(tmp_path):
    with new_log(Library(tmp_path / "home"), names=AWKWARD_NAMES) as log:
        call(log, "start red", every=0.1)
        log.append(Kind.CALL, 1, Played(1, 1, "red: R1 flat", {"R1": RED_WINK}))
        yield log


def exported(log, **options):
    export(log, log.folder / "out.mp4", **options)
    return frames(log.folder / "out.mp4")


def red_at(image):
    """The middle of what is red above the score board."""
    blue, green, red = np.moveaxis(image[:-128].astype(int), 2, 0)
    rows, columns = np.nonzero((red - blue > 50) & (red - green > 50) & (red > 150) & (red - blue < 250))
    return (np.median(columns), np.median(rows)) if len(rows) else None


def test_timestamps_are_kept_and_a_wink_is_outlined_from_its_shot_on(log, tmp_path):
    film(log, tmp_path / "game.mp4", [0, 0.8, 1.7, 2.5, 4.5, 5.3, 6.1])
    shown = exported(log)
    assert [t for t, _ in shown] == pytest.approx([0, 0.8, 1.7, 2.5, 4.5, 5.3, 6.1], abs=0.002)
    assert all(abs(told_time(image) - t) < 0.25 for t, image in shown)
    assert red_at(shown[1][1]) is None
    assert red_at(shown[-1][1]) == pytest.approx(table((1280, 720)).layout.lens.to_px(RED_WINK), abs=2)


def test_an_upright_recording_is_laid_on_its_side_with_its_outlines(log, tmp_path):
    log.append(Kind.OBSERVATION, 0.5, Calibrated(table((180, 320))))
    film(log, tmp_path / "game.mp4", [0, 2, 4, 6], size=(180, 320))
    image = exported(log)[-1][1]
    x, y = table((720, 1280)).layout.lens.to_px(RED_WINK)
    assert (image.shape, red_at(image)) == ((848, 1280, 3), pytest.approx((y, 719 - x), abs=2))


def test_one_shot_is_cut_from_the_right_place(log, tmp_path):
    slot = call(log, "yellow: Y1 flat", every=6)[0]
    film(log, tmp_path / "game.mp4", tenths(11))
    shown = exported(log, slot=slot)
    assert shown[-1][0] == pytest.approx(9, abs=0.15)
    assert all(abs(told_time(image) - 2 - t) < 0.25 for t, image in shown[:-1])


def test_the_mat_is_drawn_when_the_video_is_gone_and_the_waiting_can_be_cut(log, tmp_path):
    film(log, tmp_path / "game.mp4", tenths(1)).unlink()
    call(log, "yellow: Y1 flat", every=1000)
    shown = exported(log, waiting=False)
    assert shown[-1][0] == pytest.approx(3 + 4.5, abs=0.1)
    scale = 0.96 * 1280 / 1829
    assert shown[-1][1][round(328 - 200 * scale), round(640 + 400 * scale)] == pytest.approx((75, 75, 250), abs=20)


def test_an_endless_video_is_refused_and_a_cancelled_one_leaves_nothing(log, tmp_path):
    def cancel(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(log, tmp_path / "out.mp4", progress=cancel)
    call(log, "end", every=10**6)
    with pytest.raises(Refusal, match="without the waiting"):
        export(log, tmp_path / "out.mp4")
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


def test_the_board_has_the_turn_clock_tiddlies_and_names(log):
    game = read_match(log).games[0]
    shown = board(game, game.steps[-1], 61)
    assert (shown.turn, shown.clock, shown.counts) == ("yellow", "19:00", (0, 0, 1, 0))
    assert shown.names == tuple(AWKWARD_NAMES.values())


@pytest.mark.parametrize("bold", [False, True])
def test_the_font_has_accents_and_fractions(bold):
    face = font(20, bold=bold)
    missing = bytes(face.getmask("\uffff"))
    assert [letter for letter in "ëŁřễßİЖα½⅔⅙–…" if bytes(face.getmask(letter)) == missing] == []


class Hummer:
    """Hums for a fiftieth of a second a letter."""

    def __init__(self):
        self.said = []

    def record(self, text, sound):
        self.said.append(text)
        with wave.open(str(sound), "wb") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            file.writeframes((9000 * np.sin(np.arange(320 * len(text)) / 5)).astype("<i2").tobytes())


def loud_at(path):
    """The tenths of a second in which there is sound."""
    with av.open(str(path)) as container:
        return sorted({int(f.time * 10) for f in container.decode(audio=0) if np.abs(f.to_ndarray()).max() > 0.05})


def test_the_commentary_is_spoken_as_each_shot_is_shown(log, monkeypatch):
    monkeypatch.setattr(soundtrack, "find_speaker", lambda: speaker)
    speaker = Hummer()
    call(log, "yellow: Y1 on R1", "blue: B1 flat", "result 5½-1½", every=100)
    exported(log, waiting=False, commentary=True)
    loud = loud_at(log.folder / "out.mp4")
    starts = [tenth / 10 for tenth in loud if tenth - 1 not in loud]
    assert starts == pytest.approx([0.1, 5.5, 10, 14.5], abs=0.2)
    assert "Zoë" in speaker.said[0]
    assert "5 and a half to 1 and a half" in speaker.said[-1]


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_a_real_voice_is_heard(log):
    exported(log, waiting=False, commentary=True)
    assert len(loud_at(log.folder / "out.mp4")) > 10


def test_commentary_with_no_voice_is_refused_with_the_cure(log, monkeypatch):
    monkeypatch.setattr(soundtrack, "find_speaker", lambda: None)
    with pytest.raises(Refusal, match="ask whoever set up the computer for espeak-ng"):
        exported(log, commentary=True)


def test_chinese_japanese_and_korean_names_borrow_a_font_from_the_system():
    if font_with("李", 20) is font(20):
        pytest.skip("needs a CJK font")
    drawn = {
        panel(PanelContents(names=(name,) * 4), 1152).tobytes()
        for name in ("Ł 李雷", "Ł さく", "Ł 민준", "Ł \uffff\uffff")
    }
    assert len(drawn) == 4
    assert font_with("Ł", 20) is font(20)
