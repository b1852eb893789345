import pytest

from captions.matching.languages import languages


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["今天我们来到了上海", "VIP"], ["zh"]),
        (["오늘은 카페에 왔어요", "we came to a cafe today"], ["ko", "en"]),
        (["今日は東京に来ました"], ["ja"]),
        (["123 !!"], []),
        ([], []),
    ],
)
def test_a_language_needs_a_fair_share_of_the_text(texts, expected):
    assert languages(texts) == expected
