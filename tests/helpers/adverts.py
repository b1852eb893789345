"""The captions of made-up videos, for the tests of copies."""

ADVERT = [
    "Tired of waiting for payday?",
    "Our members double their savings",
    "in under seven days, guaranteed",
    "Places are strictly limited",
    "Call 555 0100 before midnight",
]
RECIPE = [
    "Slice the onions very thinly",
    "Brown them slowly with butter",
    "Add beef stock and white wine",
    "Serve with toasted bread",
    "Grate plenty of cheese over it",
]
CHINESE = ["在家也能轻松赚钱", "每天只要半小时", "老师一对一带你操作", "名额有限先到先得", "咨询电话13800138000"]
KOREAN = [
    "집에서 쉽게 돈 버는 방법",
    "하루 삼십 분이면 충분합니다",
    "전문가가 직접 알려드려요",
    "선착순 마감 임박",
    "문의 010-1234-5678",
]
