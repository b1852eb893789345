import pytest

from captions.matching import Matcher, Term

HANDLES = Matcher([Term("{handle}")])

APPS = [
    *["微信", "微信号：", "加微信 ", "加V：", "加v", "+V ", "➕V:", "加微"],
    *["加薇 ", "薇信", "徽信:", "威信", "V信 ", "v❤️ ", "微 信 "],
    *["VX:", "vx", "wx：", "V：", "加我微信，", "微信搜索", "微信【"],
    *["WeChat ID: ", "纸飞机 @", "飞机号 ", "电报：", "TG @", "加賴 "],
    *["카톡 ", "카톡ID:", "카톡 아이디는 ", "카카오톡 문의 ", "ㅋㅌ ", "까똑 "],
    *["텔레 ", "텔레그램 @", "텔그 ", "ㅌㄹ ", "라인 ID ", "톡: "],
    *["Telegram ", "telegram me @", "Te1egram: ", "LINE ID: ", "LINE: "],
    *["Kakao ", "Skype: ", "my snap is ", "Signal @"],
    *["add me on kik ", "DM me @", "t.me/", "Ｖｘ："],
]


@pytest.mark.parametrize("app", APPS)
@pytest.mark.parametrize("account", ["example_888", "Example_888"])
def test_an_account_is_found_after_any_name_of_an_app(app, account):
    for matcher in HANDLES, Matcher([Term("example_888")]):
        assert [hit.value for hit in matcher.find(f"{app}{account} 详聊")] == ["example_888"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("QQ10001234", "10001234"),
        ("QQ群：1000 1234", "10001234"),
        ("加Q 10001234", "10001234"),
        ("企鹅号10001234", "10001234"),
        ("扣扣 一零零零一二三四", "10001234"),
        ("微信13912345670", "13912345670"),
        ("加V 139 1234 5670", "13912345670"),
        ("13912345670（微信同号）", "13912345670"),
        ("WhatsApp +1 (202) 555-0143", "2025550143"),
        ("微信 e x a m p l e 8 8", "example88"),
        ("微信：example 888", "example888"),
        ("微信 ab12345678", "ab12345678"),
        ("微信号 luckystar", "luckystar"),
        ("카톡 luckystar", "luckystar"),
        ("Telegram: luckystar", "luckystar"),
        ("Telegram @deals", "deals"),
        ("카톡 ID: apple", "apple"),
        ("ㅌㄹ bet7", "bet7"),
        ("@example_deals on Telegram", "example_deals"),
        ("wa.me/12025550143", "2025550143"),
        ("라인 example77", "example77"),
        ("V abc8899", "abc8899"),
        ("薇ā信lucky_01", "lucky_01"),
        ("E2@example77", "example77"),
        ("企鹅 10001234", "10001234"),
        ("加 微 信好友 abc123", "abc123"),
        ("微信 QQ 10001234", "10001234"),
    ],
)
def test_an_account_has_a_plain_value(text, value):
    assert [hit.value for hit in HANDLES.find(text)] == [value]
    assert [hit.value for hit in Matcher([Term(value)]).find(text)] == [value]


@pytest.mark.parametrize(
    "text",
    [
        *["打开微信扫一扫", "微信8.0.32版本", "微信 iPhone15 版", "微信转账10000元"],
        *["微信 20000", "QQ音乐 2024", "微信 Windows 版"],
        *["QQ糖 100g", "飞机 CA1234 晚点", "飞机A320", "企鹅 10000 只"],
        *["增加vitamin", "添加VC100", "卫星 Starlink 发射", "微信 WeChat"],
        *["카톡 10000개", "카톡 update 했어", "온라인 class101", "호텔 room101"],
        *["텔레비전 OLED55", "라인 friends", "카카오 100g"],
        *["Telegram is great", "Telegram: Breaking news", "WhatsApp users 2000000"],
        *["on WhatsApp yesterday", "Telegram Premium"],
        *["line 12345", "the bottom line: nothing", "Q: what2do"],
        *["signal strength5", "Roe v wade1973", "online: user123"],
        *["微信 TikTok", "command line arg_name"],
        *["TikTok @example_888", "@example_888", "快手号：example888"],
        *["小红书号: 10001234", "抖音号：vx_example88", "YouTube @example"],
        *["视频号 example888", "微博 @example888", "틱톡 @example77"],
        *["Kwai ID: example88", "TikTok @tg_example88", "@line_art99"],
    ],
)
def test_a_mention_or_a_watermark_is_no_account(text):
    assert HANDLES.find(text) == []
