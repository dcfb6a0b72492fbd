import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.text.personal import holds_personal_data

PERSONAL = [
    "jo.smith@example.com",
    "Signed in as jo@uni.ac.uk today",
    "jo.smith @ example. com",
    "jo.smith©example.com",
    "josmith@examplecom",
    "josmith@gmai1",
    "josmithagmail.com",
    "jo.smith@exa...",
    "jo [at] example [dot] org",
    "ｊｏ＠ｅｘａｍｐｌｅ．ｃｏｍ",
    "+44 20 7946 0958",
    "(202) 555-0143",
    "Office:202-555-0143",
    "2O2-555-O143",
    "202.555.0143",
    "1-800-555-0143",
    "Room 12 202-555-0143",
    "020 7946 0958",
    "06 39 98 12 34",
    "98765 43210",
    "电话13800138000",
    "Tel: 5550143",
    'What follows "Call 555-0143"?',
    "4111 1111 1111 1111",
    "sk-" + "proj-a1B2c3D4e5F6",
    "ghp " + "a1B2c3D4e5F6g7H8i9J0",
    "AKIA" + "ABCDEFGH23456789",
    'API_KEY = "abcd1234"',
    "Password: hunter2",
    "postgres://jo:hunter2@db/app",
    "9f86d081884c7d659a2feaa0c55ad015",
]
HARMLESS = [
    "ARS 2 - 1 CHE",
    "102-98",
    "6-4 3-6 7-5 6-2",
    "IND 245/6 (43.2)",
    "12:45:07",
    "2024-03-15 12:45:07",
    "03.11.2024 09:15",
    "01 02 2024",
    "1939-1945",
    "500-1000",
    "$1,299,000.00",
    "€ 1 299 000",
    "Score 0012500",
    "3.14159265358",
    "KA 01 AB 1234",
    "B-MW 2024",
    "10 20 30 40 50 60",
    "192.168.100.200",
    "1920x1080",
    "Follow @reeltext",
    "mAP@0.5",
    "logo@2x.png",
    "www.example.com/2024/03/15",
    "Copyright © example.com",
    "token = input()",
    "Password: ********",
    "AbstractSingletonProxyFactoryBean2",
    "It starts at 100, then shows 200, 300, 4000.",
]


@pytest.mark.parametrize("text", PERSONAL)
def test_personal_data_is_found_as_ocr_reads_it(text):
    assert holds_personal_data(text)


@pytest.mark.parametrize("text", HARMLESS)
def test_scores_clocks_dates_prices_and_plates_are_not_personal(text):
    assert not holds_personal_data(text)


@given(st.datetimes(), st.sampled_from(["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M", "%m/%d/%Y"]))
def test_no_date_is_a_phone_number(moment, form):
    assert not holds_personal_data(moment.replace(year=2000 + moment.year % 25 * 4).strftime(form))


@given(st.integers(0, 10**12), st.sampled_from("$€£"))
def test_no_price_is_a_phone_number(cents, sign):
    assert not holds_personal_data(f"{sign}{cents / 100:,.2f}")
