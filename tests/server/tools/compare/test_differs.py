"""The small differences that turn the meaning of two texts."""

import pytest

from mcp_local_semantics.server.tools.compare.differences import Differ


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("due on 3 March", "due on 4 March", ["number: 3 vs 4"]),
        ("due on 3 March", "due on 3 May", ["date: March vs May"]),
        ("ships on Monday", "ships tomorrow", ["date: Monday vs tomorrow"]),
        ("it is allowed", "it is not allowed", ["negation: (none) vs not"]),
        ("the card is valid", "the card is invalid", ["negation: (none) vs invalid"]),
        ("sync is enabled", "sync is disabled", ["negation: (none) vs disabled"]),
        ("I can log in", "I can’t log in", ["negation: (none) vs can't"]),
        ("one seat", "two seats", ["number: 1 vs 2"]),
        ("it is -5 outside", "it is 5 outside", ["number: -5 vs 5"]),
        ("version 1.10", "version 1.1", ["number: 1.10 vs 1.1"]),
        ("from 3 to 5", "from 5 to 3", ["number order: 3, 5 vs 5, 3"]),
        (
            "order 12345678901234567890",
            "order 12345678901234567891",
            ["number: 12345678901234567890 vs 12345678901234567891"],
        ),
        ("due 3 March to 4 April", "due 4 March to 3 April", ["number order: 3, 4 vs 4, 3"]),
        ("2 men, 2 kids, 3 bags", "2 men, 3 kids, 3 bags", ["number order: 2, 2, 3 vs 2, 3, 3"]),
        ("dose .5 mg", "dose 5 mg", ["number: 0.5 vs 5"]),
        ("at 3pm", "at 3 a.m.", ["date: pm vs am"]),
        ("a $5k deal", "a $5m deal", ["number: 5000 vs 5000000"]),
        ("approved, not charged", "not approved, charged", ["negation: not charged vs not approved"]),
        ("3 apples and 5 pears", "5 pears and 3 apples", []),
        ("a 1.5 million deal", "a 1.5 billion deal", ["number: 1500000 vs 1500000000"]),
        ("a 1.50 million deal", "a 1,5 bn deal", ["number: 1500000 vs 1500000000"]),
        ("up to 5 MB", "up to 5 GB", ["unit: mb vs gb"]),
        ("Delivery was 👍", "Delivery was 👎", ["sign: 👍 vs 👎"]),
        ("Rated ⭐", "Rated ⭐⭐⭐", ["sign: (none) vs ⭐, ⭐"]),
        ("可以退款", "不可以退款", ["negation: (none) vs 不"]),
        ("How do I reset my password?", "What is the way to change my password?", []),
        ("it isn't allowed", "it is never allowed", []),
        ("the card is not valid", "the card is invalid", []),
        ("I cannot log in", "I am unable to log in", []),
        ("twenty-five users paid $1,000.00", "25 users paid one thousand dollars", []),
        ("one hundred and five seats", "105 seats", []),
        ("it costs $2.50", "it costs 2.5 dollars", []),
        ("due 2026-03-03", "due on March 3rd, 2026", []),
        ("May I have a new one?", "Can I get a replacement?", []),
        ("notice of 30 days", "notice of 30 months", ["unit: days vs months"]),
        ("within 5 business days", "within 5 days", ["unit: business days vs days"]),
        ("a fee of $5", "a fee of 5 euros", ["unit: dollars vs euros"]),
        ("billed monthly", "billed once a month", []),
        ("they must keep a copy", "they may keep a copy", ["obligation: must vs may"]),
        ("he must pay and must sign", "he must pay and should sign", ["obligation: must vs should"]),
        ("they must keep a copy", "they have to keep a copy", []),
        ("it must end in April", "it will end in May", ["date: April vs May"]),
        ("How should I pay?", "How can I pay?", []),
        ("paid before delivery", "paid after delivery", ["time: before vs after"]),
        ("paid before delivery", "paid prior to delivery", []),
        ("at least ten seats", "at most ten seats", ["opposite: at least vs at most"]),
        ("prices increased", "prices fell", ["opposite: increased vs fell"]),
        ("tax is included", "tax is excluded", ["opposite: included vs excluded"]),
        ("the employer pays", "the employee pays", ["opposite: employer vs employee"]),
        ("the buyer pays the seller", "the seller pays the buyer", ["opposite: buyer vs seller"]),
        ("name and address", "name or address", ["opposite: and vs or"]),
        ("send us your name and address", "tell the office who you are or where you live", []),
        ("the keys are in the safe.", "The keys are in the safe", []),
        ("shelf CCH1B", "a shelf", ["number: 1 vs (none)"]),
        ("a 2.5B deal", "a 2.5 billion deal", []),
        ("he sat in the sun", "he was sitting in sunshine", []),
    ],
)
def test_differs(a, b, expected):
    assert Differ()(a, b) == expected


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("1.5 million", "1.5 billion"),
        ("it is 👍", "it is 👎"),
        ("it is +5", "it is -5"),
        ("order A-1001", "order B-1001"),
    ],
)
async def test_differs_sees_magnitudes_and_signs(caller, a, b):
    assert (await caller.call("compare_texts", texts=[a, b]))["pairs"][0]["differs"]
