import pytest

from captions.matching import Matcher, Term

LINKS, EMAILS = Matcher([Term("{link}")]), Matcher([Term("{email}")])

SPELLINGS = {
    "example88.com": [
        *["example88.com", "EXAMPLE88.COM", "Example88.Com", "www.example88.com", "https://www.example88.com/a?b=1"],
        *["ｅｘａｍｐｌｅ８８．ｃｏｍ", "example88。com", "example88·com"],
        *["example88,com", "example88 . com", "example88. com"],
        *["example88点com", "example88 點 com", "www点example88点com", "example88点康姆", "example88丶com"],
        *["example88닷컴", "example88 닷 컴", "example88쩜컴"],
        *["example88점com", "example88 dot com", "example88(dot)com"],
        *["example88[.]com", "hxxp://example88[.]com", "example88.c0m", "example88.corn", "example88.c o m"],
        *["e x a m p l e 8 8 . c o m", "wwwexample88com", "www example88 com", "exam\u200bple88.com", "ехample88.com"],
    ],
    "example.co.kr": ["example.co.kr", "example닷co닷kr", "example 닷 씨오 닷 케이알", "example dot co dot kr"],
    "8899.vip": ["8899.vip", "8899点vip", "8899.VIP", "8899.v1p"],
    "lucky88.top": ["lucky88.top", "LUCKY88.TOP", "lucky88 dot top", "lucky88。top"],
    "t.me/example_deals": [
        "t.me/example_deals",
        "https://T.me/Example_Deals/",
        "t点me/example_deals",
        "t . me/example_deals",
    ],
    "bit.ly/3xyz": ["bit.ly/3xYz", "bit. ly/3xYz", "bit . ly/3xYz"],
    "203.0.113.7": ["http://203.0.113.7:8080/a"],
}
CASES = [(value, text) for value, texts in SPELLINGS.items() for text in texts]


@pytest.mark.parametrize(("value", "text"), CASES)
@pytest.mark.parametrize("frame", ["{}", "上{}领彩金", "주소 {} 입니다", "Visit {}. Top prizes"])
def test_each_spelling_of_a_link_has_the_same_value(value, text, frame):
    assert [hit.value for hit in LINKS.find(frame.format(text))] == [value]


@pytest.mark.parametrize(("value", "text"), CASES)
def test_a_listed_link_matches_each_spelling(value, text):
    assert [hit.value for hit in Matcher([Term(value)]).find(text)] == [value]


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("see https://example.com/a/b?c=1.", "https://example.com/a/b?c=1"),
        ("go to example.com.Then wait", "example.com"),
        ("Hello.example.com is up", "Hello.example.com"),
        ("play at luckyspin.win now", "luckyspin.win"),
        ("royal.casino", "royal.casino"),
        ("win on bet365.de", "bet365.de"),
        ("www.example.so", "www.example.so"),
        ("example.co.uk", "example.co.uk"),
        ("http://doit. example. tv/a", "http://doit. example. tv/a"),
        ("접속 바카라.com", "바카라.com"),
        ("visit example dot net", "example dot net"),
        ("visit example.shop today", "example.shop"),
        ("example.de", "example.de"),
        ("example . net", "example . net"),
        ("example88 com", "example88 com"),
        ("check mysite.ru", "mysite.ru"),
    ],
)
def test_a_link_is_marked_whole(text, link):
    assert [text[hit.start : hit.end] for hit in LINKS.find(text)] == [link]


@pytest.mark.parametrize(
    "text",
    [
        *["I tried.It failed", "i tried.it failed", "WE WON.SO WHAT"],
        *["Thanks.Love you", "the end.Top ten next", "ok.no"],
        *["we won.bet you did not", "Sales rose.Net profit fell", "Stop.Info follows"],
        *["Wait...me too", "I was 18.So what"],
        *["call me.us too", "done.Online now", "good night.love you", "Buy iPhone15.It is good", "it is 5.Live now"],
        *["photo.jpg", "setup.py", "README.md", "backup2024.zip", "clip01.mov"],
        *["node.js", "ASP.NET", "e.g. this", "U.S.A."],
        *["eat.sleep.game", "take care c u soon.xxx", "great.shop now"],
        *["Dr.Kim", "No.1", "v2.0.1", "3.5mm", "1.Top picks"],
        *["2.vip会员", "晚上8点live", "10点30分", "有点top", "2.5cc"],
        *["the dot com bubble", "a polka dot top", "yes, net income", "닷컴 버블"],
        *["장점 컴퓨터", "100점 넷플릭스", "deals@example.com"],
        *["Hello, com on", "好。vip会员", "red dot sight", "192.168.0.1"],
        *["www.", "Vitamin C.Org chart", "fishing. Net"],
    ],
)
def test_other_dots_make_no_link(text):
    assert LINKS.find(text) == []


@pytest.mark.parametrize(
    ("term", "text", "matches"),
    [
        ("*.vip", "a.example点vip", True),
        ("*.VIP", "deals@example.vip", True),
        ("*.vip", "example.vip.example.com", False),
        ("*.vip", "example.vipers", False),
        ("*.co.kr", "example.co.kr", True),
        ("*.co.kr", "example.kr", False),
        ("*.so", "It was late.So we left", False),
        ("*.guru", "loan.guru", True),
        ("example.com", "m点example点com", True),
        ("example.com", "myexample点com", False),
        ("example.com/a", "example点com/a/b", True),
        ("example.com/a", "example点com/ab", False),
    ],
)
def test_a_listed_domain_or_ending_matches_the_hosts_below_it(term, text, matches):
    assert bool(Matcher([Term(term)]).find(text)) == matches


@pytest.mark.parametrize(
    "text",
    [
        *["deals88@example.com", "Deals88@Example.COM", "deals88 @ example.com", "deals88＠example。com"],
        *["deals88(at)example(dot)com", "deals88 [at] example [dot] com", "deals88 at example dot com"],
        *["deals88艾特example点com", "deals88 골뱅이 example 닷컴"],
    ],
)
def test_each_spelling_of_an_email_address_has_the_same_value(text):
    for matcher in EMAILS, Matcher([Term("deals88@example.com")]):
        [hit] = matcher.find(f"邮箱{text}谢谢")
        assert (hit.value, hit.start, hit.end) == ("deals88@example.com", 2, 2 + len(text))


@pytest.mark.parametrize(
    ("text", "value"), [("10001234#qq.com", "10001234@qq.com"), ("kim at gmail.com", "kim@gmail.com")]
)
def test_a_mail_provider_shows_that_an_address_is_meant(text, value):
    assert [hit.value for hit in EMAILS.find(text)] == [value]


@pytest.mark.parametrize(
    "text",
    [
        "see you @ 5.So be there",
        "visit us at example dot com",
        "deals at example.com",
        "@example.official",
        "3@5.99",
        "a@b",
    ],
)
def test_other_at_signs_make_no_email_address(text):
    assert EMAILS.find(text) == []
