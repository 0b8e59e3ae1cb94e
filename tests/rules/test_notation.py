import pytest

from tiddlycam.rules import IllegalMove, MalformedLine, Rules, read_move, read_transcripts, write_move

LINES = [
    "start red",
    "red: R3 flat",
    "red: R1 on R3 Y1, Y1 flat, B2 pot, G1 off, R4 home",
    "green: pass",
    "green as red: R4 flat",
    "green as red: pass",
    "red!: R2 pot",
    "set B1 on G2, G3 flat",
    "turn red",
    "round 3",
    "time",
    "end",
    "result 5½-1½",
    "result 6*-1*",
    "result red wins",
    "result draw",
]


@pytest.mark.parametrize("line", LINES)
def test_each_kind_of_line_is_written_as_it_was_read(line):
    assert write_move(read_move(line)) == line


@pytest.mark.parametrize(
    "typed", ["RED:r1 ON y1,Y1 Flat", " red :\tR 1  on Y1 , Y1 flat,  # oops", "ｒｅｄ：\u00a0R1 on\u200b Y1，Y1 flat"]
)
def test_case_spacing_and_comments_do_not_matter(typed):
    assert write_move(read_move(typed)) == "red: R1 on Y1, Y1 flat"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("red R1 flat", "not a move"),
        ("pink: R1 flat", "not a colour"),
        ("red: X1 flat", "not a wink"),
        ("red: R1", "after R1 goes"),
        ("red: R1 on", "after R1 goes"),
        ("red: R1 flat R2 flat", "commas"),
        ("red: R1 on Y1 and G1 and G2 potted", "put a comma"),
        ("red: R1 potted and G1", "after G1 goes"),
        ("red:", "no wink"),
        ("red!: pass", "cannot be a foul"),
        ("round " + "9" * 5000, "small whole number"),
    ],
)
def test_a_malformed_line_is_refused_with_the_reason(line, reason):
    with pytest.raises(MalformedLine, match=reason):
        read_move(line)


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("Start: Blue.", "start blue"),
        ("1. Blue starts", "start blue"),
        ("12) red: R1 potted.", "red: R1 pot"),
        ("• Red: R1 on Y1 and R3", "red: R1 on R3 Y1"),
        ("- red: R1 on Y1 & R3, and Y1 flat", "red: R1 on R3 Y1, Y1 flat"),
        ("3\tred: R1 on Y1 and G2 in the pot", "red: R1 on Y1, G2 pot"),
        ("red: R1 and R2 potted; G1 off", "red: R1 pot, R2 pot, G1 off"),
        ("red: R1 flat. G1 off.", "red: R1 flat, G1 off"),
        ("* Green: passes", "green: pass"),
        ("Round: 3.", "round 3"),
        ("Time.", "time"),
    ],
)
def test_a_line_as_people_type_it(typed, line):
    assert write_move(read_move(typed)) == line


@pytest.mark.parametrize("title", ["Club night, 3 March", "Round 3 of the cup", "Winks at the Crown", "Final: A v B"])
def test_titles_and_captions_are_passed_over(title):
    text = f"{title}\n=====\nFamily rules\nGame 1\n1. start red\n2. red: R1 pot\n\nGame 2:\nstart blue"
    assert read_transcripts(text) == read_transcripts("rules family\nstart red\nred: R1 pot\nstart blue")


def test_a_caption_may_share_its_line():
    text = "Game 1: start red\nGame 2 - Ann v Bob\nGame 2, family rules\nstart blue"
    assert read_transcripts(text) == read_transcripts("start red\nrules family\nstart blue")


@pytest.mark.parametrize(
    "text", ["start red\ntiem", "\nChristmas, by family rules", "start red; end\nThen start blue", "\n* red R1 pot"]
)
def test_a_slip_or_a_line_that_bears_on_play_is_not_taken_for_a_title(text):
    with pytest.raises(MalformedLine, match=r"line [23]"):
        read_transcripts(text.replace(";", "\n"))


def test_a_refusal_counts_blank_lines_and_comments():
    with pytest.raises(IllegalMove, match=r"^line 4: "):
        read_transcripts("# club night\r\nstart red\r\n\r\nblue: B1 flat\r\n")


def test_rules_and_winks_outrank_the_default_for_the_games_that_follow():
    games = read_transcripts("start red\nrules tournament\nwinks 4\nstart red\nstart blue", Rules.FAMILY)
    openings = [(each.opening.rules, each.opening.position.per_colour) for each in games]
    assert openings == [(Rules.FAMILY, 6), (Rules.TOURNAMENT, 4), (Rules.TOURNAMENT, 4)]
