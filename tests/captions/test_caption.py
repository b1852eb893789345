import pytest

from captions import Box, Caption, Character

WIDTH, LETTER = 640, 20


def ticker(text, speed):
    """A line that crosses the picture, and is read once a second, wherever its new letters stand then."""
    first = WIDTH if speed < 0 else -LETTER * len(text)
    characters = []
    for index, letter in enumerate(text):
        places = ((time, first + LETTER * index + speed * time) for time in range(60))
        time, x = next((time, x) for time, x in places if 0 <= x <= WIDTH - LETTER)
        characters.append(Character(letter, Box(x, 300, LETTER, 30), time, 0.9))
    box = Box.around(c.box for c in characters)
    return Caption(text, 0, (WIDTH + LETTER * len(text)) / abs(speed), box, 0.9, tuple(characters), (speed, 0)), first


@pytest.mark.parametrize("speed", [-300, -140, -60, 300])
def test_any_phrase_of_a_ticker_is_located_at_a_moment_that_shows_all_of_it(speed):
    caption, first = ticker("tonight we have another fixed match for all our members", speed)
    for start in range(len(caption.text) - 11):
        seen = caption.locate(start, start + 11)
        assert Box(0, 0, WIDTH, 360).holds(seen.box)
        assert seen.box.x == pytest.approx(first + LETTER * start + speed * seen.time, abs=1)
