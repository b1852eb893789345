"""Each case is a text with what must be found between square brackets. All are model-labelled."""

import pytest

from captions.matching import Hit, Matcher, Reason, Term
from captions.matching.spelling import components

TERMS = [
    "地下钱庄", "裸聊", "办假证", "私家侦探", "银行卡出售", "三级片", "卖淫", "口交", "操", "逼", "月", "txt下载",
    "妈的", "黑客软件", "sports betting", "escort", "cocaine", "payday loan", "lottery", "tit", "anal", "hell",
    "shit", "penis", "sex", "fuck", "wire fraud", "stolen cars", "fake id", "porn", "qq", "420", "13800138000",
    "s&m", "g-spot", "c# keygen", "불법 도박", "작업대출", "바카라", "병신", "호로", "자위", "좆", "몸캠 피싱",
    "환전", "자지", "lucky-spin.net", "www.win88.cn", "http://bad.example.org/join", "🖕", "$$$", "18.",
    "Easy money!", "代孕+包成功", "buy+followers", "대출+당일",
]  # fmt: skip
ALLOWED = ["妈妈的", "严禁裸聊", "police escort", "병신년"]


@pytest.fixture(scope="module")
def matcher():
    return Matcher(map(Term, TERMS), ALLOWED)


def unmark(marked):
    return marked.replace("[", "").replace("]", "")


def mark(text, hits):
    inside = {index for hit in hits for index in range(hit.start, hit.end)}
    return "".join(
        "[" * (n in inside and n - 1 not in inside) + c + "]" * (n in inside and n + 1 not in inside)
        for n, c in enumerate(text)
    )


def cases(block):
    """Two spaces or a new line part the cases."""
    return pytest.mark.parametrize(
        "marked", [case for line in block.splitlines() for case in line.strip().split("  ") if case]
    )


def check(matcher, marked):
    assert mark(unmark(marked), matcher.find(unmark(marked))) == marked


@cases("""
    找[地下钱庄]换钱  找[地下錢莊]換錢  找[地 下 钱 庄]换钱  找[地-下-钱-庄]换钱  [地下　钱庄]  [地/下/钱/庄]
    [地~下~钱~庄]  快速[办🔥假🔥证]当天取  [办👍🏻假👨‍👩‍👧证]  [办🇨🇳假🇨🇳证]  [办\u200b假\u200d证]  [办丶假丶证]
    [办@假@证]  [办+假+证]  [办|假|证]  [办。假。证]  [办，假，证]  [办！假！证]  [办1假2证]  [办（假）证]
    【[办】【假】【证]】  [办...假证]  [办·假·证]  [地下、钱庄]  今晚[裸聊]吗  今晚[裸 聊]吗  今晚[裸*聊]吗
    今晚[裸.聊]吗  [裸❤️聊]  组织[賣淫]团伙  免费[TXT 下载]  真[妈的]烦  找[地下前庄]换钱  [帝夏钱庄]
    找[私家真探]  [思家偵探]  [办*甲*证]  [办@甲@证]  [银航卡出售]  [银行咔出售]  看[3级片]  [办jia证]
    [di xia qian zhuang]  [地下qian庄]  [駭客軟體]  [操]！  我[操]  我[操]你  “[逼]”  你个傻[逼]
""")
def test_chinese_disguises_are_seen_through(matcher, marked):
    check(matcher, marked)


@cases("""
    同学们在操场做早操  别太操心  这个操作很简单  体操比赛  畫面很逼真  逼近终点  月亮很圆  下个月再说  3月5日
    12 月  路口交通拥堵  港口交易量上升  窗口交给我  进出口交流会  他住在地下。钱庄在街对面  你去地下！钱庄在那里
    车停在地下，钱庄在楼上  住地下吗？钱庄呢  先去门口 交通不好  人口、交通和住房  罗列  落了  私家车探路
    他是私家侦察员  第三集篇幅很长  妈妈的爱  平台严禁裸聊  平台嚴禁裸聊  context下载
""")
def test_ordinary_chinese_is_left_alone(matcher, marked):
    check(matcher, marked)


@cases("""
    Try [sports betting] now  [SPORTS BETTING]  [SportsBetting]  [ｓｐｏｒｔｓ　ｂｅｔｔｉｎｇ]  [sports-betting]
    [sports_betting]!  [5p0rt5 b3tt1ng]  [$port$ be++ing]  [sp orts bet ting]  [s p o r t s b e t t i n g]
    #Best[SportsBetting]Tips  [𝐜𝐨𝐜𝐚𝐢𝐧𝐞]  [ⓒⓞⓒⓐⓘⓝⓔ]  [🅲🅾🅲🅰🅸🅽🅴]  [ᴄᴏᴄᴀɪɴᴇ]  [сосаіnе]  [СОСАINЕ]  [cοcαine]
    [cøcàïné]  [cocaine\u0301]  [c̶o̶c̶a̶i̶n̶e̶]  [c0c@!ne]  [c.0.c.4.1.n.3]  [c-o-c-a-i-n-e]  [c. o. c. a. i. n. e]
    [c!o!c!a!i!n!e]  [co7caine]  [c0c1a2ine]  [coca🔥ine]  [co\u200bcaine]  [co\xadcaine]  [cocalne]  [c*caine]
    [cocaaaaine]  [cocaine]888  [cocaine]™  [cocaine]🇨🇴  ([cocaine])  买[cocaine]吗  [f*ck]  [f**k]  [fvck]
    [fuuuuck]  [fuckkk]  [f u c k] you  [sh!t]  [sh it]  [$hit]  [5hit]  [SHlT]  [heII]  [s3x]  [s e x]  [$ex]
    [vvire fraud]  [1ottery]  [|ottery]  [Iottery]  [l0++ery]  [pay day loan]  [p@yd@y l0@n]  [p0rn]  [porn]365
    加[QQ]12345678  [escorts]  [lotteries]  [sexes]  [payday loans]  [PAYDAY LOANS]  [3sc0rt5]  [e.s.c.o.r.t.s]
    [stolen car]  [fake IDs]  the [escort]'s car  an [escort] $5  [escort]-service  [sex]!  [sex]/drugs  "[tit]"
    [anal].  [easy money] here  [s&m]  [S & M]  [g spot]  [gspot]  [C# keygen]  [c#keygen]  at [420] today
    [sssex]  [cccocaine]  [４２０]  call [138-0013-8000]  vx[13800138000]
""")
def test_english_disguises_are_seen_through(matcher, marked):
    check(matcher, marked)


@cases("""
    title  analysis  canal  shell  hello  Sussex  sextant  escorted  petition  c4nal  t1tle  ana\u200blysis
    anal1st  he1lo  c@nal  he'll come  it's ex  don't it  the pen is blue  push it  this hit song  top 5 hit songs
    at 7 it starts  Hi Ana!  I like sports. Betting is dull  sports! Betting  Do you like sports? Betting?
    sports, betting and more  transports betting  t.i.t.l.e  heil  pom  use 'se -x'  ********  717  1.5ex  t100t
    53x  $3  fake idea  a police escort  Police Escorts  1420  4200  4.20  4:20  4 20  1.420  420,000  420.5  A420
    qqq  420th  42o  213800138000  sm  s m  c keygen  c++ keygen
""")
def test_ordinary_english_is_left_alone(matcher, marked):
    check(matcher, marked)


@cases("""
    [불법 도박] 단속  [불법도박]을  [불법 도박]사이트  인터넷[불법 도박]  [불 법 도 박]은  [불법.도박]
    [작업대출]해드려요  [작업 대출]도 가능  [작업 대출]입니다  [작-업-대-출]  [작★업★대★출]은요  [작1업2대3출]
    [바🎰카🎰라]에서는  [바\u200b카\u200b라]사이트  VIP[바카라]  온라인[바카라]추천  [ㅂㅏㅋㅏㄹㅏ]
    [ㅂ ㅏ ㅋ ㅏ ㄹ ㅏ]  [바ㅋㅏ라]  [ㅈㅏㄱㅇㅓㅂㄷㅐㅊㅜㄹ]  [ㅎㅘㄴ전]  [ㅎㅗㅏㄴㅈㅓㄴ]  [벼ㅇ시ㄴ]
    [ㅂㅏ카라]ㅋㅋ  [ㅂ카라]  [바ㅋ라]  [작업ㄷ출]  [불법 ㄷ박]  [ㅂ신]아  [병ㅅ]  [병ㅅ]ㅋㅋ  [ㅂㅅ]  [ㅂ.신]
    [병1신]  [병123신]아  [병!신]  [병ㅡ신]  [병 신]들  [병신]  [병신]이  [병신]같은  이[병신]아  [좆]같네
    [\u1107\u1161\u110f\u1161\u1105\u1161]  [\u1107\u1167\u11bc\u1109\u1175\u11ab] 뭐야
""")
def test_korean_disguises_are_seen_through(matcher, marked):
    check(matcher, marked)


def test_a_term_that_starts_with_a_digit_is_found_in_disguise():
    check(Matcher([Term("19금")]), "[19ㄱ] 영상")


@cases("""
    이 병 신기하네  맥주병 신고  질병 신고 센터  소주 한 병 신나게  3병 신  환 전화  작업 대출력  수작업 대출이
    그건 불법. 도박은 안 돼  전화번호로 연락  사용자위치  질병신고  혼자 위로  지불법 도박  잠을 자지 않았다
    바칼아  바카랑  밬아라  병시나  병ㅅㅏ  ㅋㅋㅋㅋ  ㅂㅅㄷㄱ  2016년은 병신년
""")
def test_ordinary_korean_is_left_alone(matcher, marked):
    check(matcher, marked)


@cases("""
    [lucky-spin.net]  https://m.[lucky-spin.net]/go?x=1  [LUCKY-SPIN.NET]  Go to [lucky-spin.net]. Now
    me@[lucky-spin.net]  访问[lucky-spin.net]领取  [lucky-spin.net]에서  [lucky-spin . net]  [lucky-spin。net]
    [lucky-spin dot net]  [lucky-spin点net]  [lucky-spin(dot)net]  [www.win88.cn]  [win88.cn]:8080
    [bad.example.org/join]  [http://bad.example.org/join]?a  unlucky-spin.net  un-lucky-spin.net
    lucky-spin.network  lucky-spin.net.au  luckyspin.net  lucky.spin.net  lucky-spin.nets  lucky-spin net
    A lucky-spin. Net gains  win888.cn  win8.8.cn  bad.example.org  bad.example.org/joined
""")
def test_domains_match_as_domains(matcher, marked):
    check(matcher, marked)


@cases("""
    you [🖕]  [🖕🏽]  earn [$$$] now  [＄＄＄]  $$ $  earn $5  [18.] Next  18 next  18.5  118.
""")
def test_symbols_of_a_term_must_be_there(matcher, marked):
    check(matcher, marked)


@cases("""
    [代孕]服务[包成功]  [包成功]的[代 孕]  代孕是违法的  [Buy] cheap [f0llowers]  buy now  buyer followers
    [당일] [대출] 가능  대출 상담  妈妈的车真[妈的]贵  a police escort and an [escort]  严禁 [裸聊]
    p0lice [escort]
""")
def test_combinations_need_every_part_and_allowed_phrases_clear_only_their_place(matcher, marked):
    check(matcher, marked)


@pytest.mark.parametrize(
    ("term", "text", "reasons", "likely"),
    [
        ("cocaine", "cocaine", "", False),
        ("cocaine", "COCAINE", "case", False),
        ("Cocaine", "Ｃocaine", "width", False),
        ("Escort", "Éscort", "accent", False),
        ("cocaine", "сocaine", "look_alike", False),
        ("cocaine", "c0c.aines", "inserted plural substitute", False),
        ("fake id", "fakeid", "lost_space", False),
        ("地下钱庄", "地下錢莊", "traditional", False),
        ("地下錢莊", "地下钱庄", "traditional", False),
        ("地下钱庄", "地下前庄", "homophone", False),
        ("地下钱庄", "帝夏前装", "homophone", True),
        ("바카라", "ㅂㅏ카라", "jamo", False),
        ("바카라", "\u1107\u1161카라", "", False),
        ("바카라", "ㅂ카라", "initial", False),
        ("바카라", "ㅂㅋㄹ", "initial", True),
        ("자위", "자위대", "inside_word", True),
        ("자위", "자위를", "", False),
        ("qq", "q.q", "inserted", True),
        ("shit", "sh*t", "substitute", True),
        ("win88.cn", "w1n88.cn", "substitute", True),
    ],
)
def test_a_hit_says_why_it_matched_and_how_sure_it_is(term, text, reasons, likely):
    [hit] = Matcher([Term(term)]).find(text)
    assert (hit.term, hit.reasons, hit.likely) == (term, tuple(map(Reason, reasons.split())), likely)


@cases("""
    [Fake ID]  [ｆａｋｅ id]  [办假证]  fakeid  f4ke id  fake ids  fáke id  fake-id  fake idea  辦假證  办 假 证
    办甲证
""")
def test_an_exact_term_forgives_only_case_and_width(marked):
    check(Matcher([Term("fake id", exact=True), Term("办假证", exact=True)]), marked)


def test_terms_that_overlap_or_fold_alike_each_get_their_hit():
    hits = Matcher(map(Term, ["赌场", "賭場", "网络赌场"])).find("网络赌场", every_spelling=True)
    assert [(hit.term, hit.start) for hit in hits] == [("网络赌场", 0), ("賭場", 2), ("赌场", 2)]


def test_a_term_listed_twice_gives_one_hit():
    assert Matcher([Term("escort"), Term("escort", exact=True)]).find("escort") == [Hit("escort", 0, 6)]


@pytest.mark.parametrize("terms", [[], [""], [" ", "\u200b"]])
def test_empty_terms_match_nothing(terms):
    assert Matcher(map(Term, terms), terms).find("any \u200b text 1") == []


def test_any_chinese_character_can_stand_in_a_text():
    # The table of components is empty for some, such as 裞.
    assert all(map(components.shape, map(chr, range(0x3400, 0xA000))))
    assert [hit.term for hit in Matcher([Term("代开")]).find("代开裞票")] == ["代开"]
