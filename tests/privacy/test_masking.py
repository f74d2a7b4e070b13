"""What is masked and what stays. Every detail here is made up, or reserved for examples."""

from itertools import pairwise

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenor.privacy import blanked, masked, masked_column, masked_pieces

# The detail is between the braces.
PERSONAL = {
    "e-mail": [
        "Write to {Kim.O'Neil+shop@mail.example.org}.",
        "it is '{kim@example.de}', twice",
        "{kim (at) example (dot) com} is mine",
        "try {kim77@gmailcom} or not",
        "请发到{kim@example.org}谢谢",
    ],
    "phone": [
        "{+44 20 7946 0958} never answers",
        "I tried {+1 (415) 555-0134}.",
        "Use {(212) 555-0188} or nothing",
        "{212.555.0188} is dead",
        "{1-800-555-0199} x12 is dead",
        "I rang {07700 900456} 3 times",
        "Kim, {07700900456}",
        "call me on {555-0134}",
        "my number is {2125550188}",
        "Merci, {06 39 98 12 34}",
        "電話は{090-1234-5678}です",
        "電話は{０９０－１２３４－５６７８}です",
        "我的手机{13800138000}打不通",
        "{010-1234-5678}로 연락 주세요",
        "Tel.: {030/23125123}",
        "whatsapp {+919876543210}",
        "I am on {0044 20 7946 0958} today",
        "Use {415–555–0166} instead",
        "fix it {98765 43210}",
        "on 12 May 2026 {020 7946 0958} rang out",
    ],
    "card number": [
        "You charged {5555 5555 5555 4444} twice",
        "{4012-8888-8888-1881} 12/27 was refused",
        "paid with {378282246310005}",
        "my card number is {4000 1234 5678 9011}",
        "the Visa ending in {4821} was charged",
    ],
    "account number": [
        "Pay {DE89 3704 0044 0532 0130 00} now",
        "refund to {BE68 5390 0754 7034} soon",
        "to {GB82WEST12345698765432}.",
        "My account no. {31926819} is frozen",
        "sort code {60-16-13} please",
    ],
    "ID number": [
        "They lost {219-09-9999}!",
        "SSN: {219099999}",
        "It rejects {QQ 12 34 56 C} every time",
        "passport number {X1234567} is wrong",
        "CPF {111.444.777-35}",
        "soy {12345678Z}",
    ],
    "address": [
        "Привезли на {ул. Садовая, д. 12, кв. 4} поздно",
        "地址:{北京市幸福路12号}。",
        "住所は{東京都北区桜町1-2-3}です",
        "It went to {221B Baker Street} instead",
        "Left at {Flat 3, 9 Old Mill Lane, Upper Testham, ZZ9 9ZZ}. Awful.",
        "I am at {4100 N. Maple Ave Apt 12, Springfield, IL 62704} all day",
        "Deliver it to {7 Cherry Tree Close} next time",
        "i live at {52 acacia avenue} and nobody came",
        "{350 5th Avenue} is not my house",
        "an die {Lindenstraße 12, 10969 Berlin} geliefert",
        "au {8 rue des Lilas} hier",
        "en {Calle Mayor 5} ayer",
        "My address is {Rose Cottage, Mill Lane, Testham ZZ9 9ZZ} now",
        "Send it to {PO Box 12}",
        "my postcode is {zz9 9zz}",
    ],
}
HARMLESS = [
    "It cost $1,299.99, then 1.299,00 € and 2 500 000 birr",
    "From 2026-03-14 to 14/03/2026, 14.03.2026 or 03-14-26 10:30:15",
    "I called on 12.03.2026 and on 2026-03-14",
    "call between 0900-1700 or 9.30 - 17.30",
    "I called 2019 2020 2021",
    "Version 10.0.19045.3803 broke it, as did 20.14.1 and 192.168.0.1",
    "my phone runs 14.8.1 build 2024031401",
    "The WH-1000XM4, the RTX 4090 and model 920-008400 are fine",
    "error 0x80070057, error code 2147942487 and ERR-2125550188",
    "Order 112-4455667-1234567, order #2125550188, tracking number 9400111899223197428490",
    "ISBN 0306406152 and 978-0-306-40615-7",
    "a 10 minute drive, a 2 way street, a 5 Star Place, a 2 TB Hard Drive",
    "just 2 blocks down the road, and 5 minutes from Oxford Street",
    "my account was 150000 points short, and the account 12.03.2026",
    "I called 3 times, waited 45 minutes, 10/10 would not. 1 2 3 4 5 6 7 8",
    "Thanks @support, 3 @ 2.50 each",
    "The branch at 40 High Street was shut",
    "Mobile app 5.12.0.3421, logo@2x.png, 600 800 1200 mm, on the account 2015-2023",
    "The PS4 1TB and the S9 4GB",
]


@pytest.mark.parametrize(
    ("kind", "marked"), [(kind, each) for kind, texts in PERSONAL.items() for each in texts]
)
def test_a_detail_is_masked_whole_and_nothing_beside_it(kind, marked):
    before, detail, after = marked.replace("}", "{").split("{")
    expected = f"{before}[{kind}]{after}"
    assert masked(before + detail + after) == expected
    assert masked_column(pl.Series([before + detail + after, None])).to_list() == [expected, None]


@pytest.mark.parametrize("text", HARMLESS)
def test_prices_dates_versions_models_and_codes_stay(text):
    assert masked(text) == text


@given(st.lists(st.integers(0, 50), max_size=5))
def test_no_way_of_cutting_a_text_lets_a_detail_through(cuts):
    text = "Mail kim@example.org or ring 07700 900456 today"
    edges = [0, *sorted(cuts), len(text)]
    pieces = [(text[start:end], start) for start, end in pairwise(edges)]
    shown = "".join(piece for piece, _ in masked_pieces(pieces))
    assert shown == "Mail [e-mail] or ring [phone] today"


@given(st.lists(st.text(max_size=4) | st.sampled_from(["+44 ", "7700 ", "a@b.org", "4 Elm St"])))
def test_blanking_keeps_every_offset(pieces):
    text = "".join(pieces)
    assert len(blanked(pl.Series([text]))[0]) == len(text)
