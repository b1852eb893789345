"""The part of a caption that copies share, cut into shingles: overlapping runs of letters."""

import re
import unicodedata
from functools import lru_cache

# Senders change these from copy to copy, and platforms stamp them on unrelated videos.
_CONTACT = re.compile(
    r"(抖?音|快手|视频|小红书)号\s*:?\s*\S+|@\s?[\w.-]{1,24}|(https?://|www\.)[!-~]+"
    r"|\b[a-z0-9-]{1,63}\.(com|net|org|cn|kr|tv|me|cc|vip|top|xyz)\b[!-~]*"
)
# The words of greetings, farewells, disclaimers and requests to subscribe. The list is model-written.
_STOCK_WORDS = """
    like subscribe subscribing share comment comments follow following thanks thank watching watch channel video videos
    please don't forget remember bell notification notifications turn hit smash click tap button icon below next time
    see you your the and for our my to in on us me this more link bio description welcome back hello hey guys everyone
    today leave enjoyed if new stay tuned continued until end part swipe up learn shop now all rights reserved copyright
    terms conditions apply sponsored advertisement subtitles tiktok instagram youtube capcut kinemaster inshot made with
    点赞 关注 收藏 转发 分享 评论 留言 订阅 感谢 谢谢 观看 收看 支持 大家好 大家 欢迎 来到 回到 频道 视频 记得
    不要忘记 喜欢 的话 双击 不迷路 下期 本期 再见 我们 我的 更多 精彩 内容 获取 敬请期待 未完待续 点击 下方 链接
    小铃铛 打开 抖音 快手 小红书 剪映 发现 有趣 创作者 记录美好生活 拥抱每一种生活 搜索 扫码 仅供参考 仅供娱乐
    请勿模仿 无不良引导 剧情演绎 纯属虚构 如有雷同 纯属巧合 素材 来源 网络 如有侵权 联系删除 版权所有 请 和 加 点个
    别忘了 一键三连 哦 您的 你的 點讚 按讚 關注 訂閱 感謝 謝謝 觀看 歡迎 頻道 記得 開啟 小鈴鐺 再見 我們
    구독 좋아요 알림 설정 댓글 공유 팔로우 부탁드립니다 부탁드려요 부탁해요 눌러 주세요 시청해 주셔서 감사합니다
    안녕하세요 여러분 오늘도 다음 영상 에서 만나요 뵙겠습니다 잊지 마세요 채널 프로필 링크 더보기 확인 유료
    광고 포함 끝까지 과 와 꼭
"""
STOCK_SHARE = 0.75  # A line is a stock phrase if such words make up this much of it.
CACHED_LINES = 10_000  # The copies on one page repeat each other's lines.


def _letters(text: str) -> str:
    # In many fonts, a small L and a capital I look the same.
    return "".join(filter(str.isalpha, text)).replace("l", "i")


_STOCK = re.compile("|".join(sorted(map(_letters, _STOCK_WORDS.split()), key=len, reverse=True)))


def _width(letter: str) -> int:
    return 2 if unicodedata.east_asian_width(letter) == "W" else 1


def size(text: str) -> int:
    """In Latin letters. A Chinese character or a Korean syllable counts as two."""
    return sum(map(_width, text))


@lru_cache(CACHED_LINES)
def plain(text: str) -> str:
    """Only the letters, without case, accounts and web addresses. Empty for a stock phrase."""
    letters = _letters(_CONTACT.sub("", unicodedata.normalize("NFKC", text).casefold()))
    return letters if size(_STOCK.sub("", letters)) > (1 - STOCK_SHARE) * size(letters) else ""


@lru_cache(CACHED_LINES)
def shingles(text: str, length: int) -> tuple[str, ...]:
    """The run of that size which starts at each letter in turn. A shorter text is one shingle."""
    widths = list(map(_width, text))
    runs, start, run_size = [], 0, 0
    for end, width in enumerate(widths, 1):
        run_size += width
        while run_size >= length:
            runs.append(text[start:end])
            run_size -= widths[start]
            start += 1
    return tuple(runs) or (text,)
