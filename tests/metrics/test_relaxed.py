import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.metrics.relaxed import relaxed_accuracy

BIGGER = "Which is bigger, the master bedroom or the kitchen?"
CITY = "Which city is on the board?"
TOTAL = "What is the total?"
SAYS = "What does the subtitle say?"

RIGHT = [
    ("The master bedroom is bigger", "master bedroom", ""),
    ("The master bedroom is bigger.", "master bedroom", BIGGER),
    ("The master bedroom is bigger than the kitchen.", "master bedroom", BIGGER),
    ("The master bedroom, not the kitchen.", "master bedroom", BIGGER),
    ("Sample A is hotter.", "sample A", "Is sample A or sample B hotter?"),
    ("A", "sample A", "Which sample is hotter?"),
    ("The city on the board is Oslo.", "OSLO", CITY),
    ('The board reads "Welcome to Oslo".', "Oslo", CITY),
    ("Looking at the departures, Oslo is the city.", "Oslo", CITY),
    ("It is not Rome but Oslo.", "Oslo", CITY),
    ("Oslo, not Rome.", "Oslo", CITY),
    ("Oslo (Norway)", "Oslo", CITY),
    ("Destination: Oslo", "Oslo", CITY),
    ("The Lakers are winning.", "Lakers", "Which team is winning?"),
    ("Dr. Jane Doe", "Jane Doe", "Who is the speaker?"),
    ("Python 3.10", "3.10", "Which version of Python is it?"),
    ("这家店叫星巴克。", "星巴克", "店名是什么?"),
    ("The city is **Oslo**, written in white letters.", "Oslo", CITY),
    ("Oslo\n\nIt is written at the top of the board.", "Oslo", CITY),
    ("I can't be certain, but it looks like Oslo.", "Oslo", CITY),
    ('The subtitle says "Bring me the map."', "Bring me the map", SAYS),
    ("The subtitle says bring me the map", "Bring me the map!", SAYS),
    ('The sign says "Do not enter".', "DO NOT ENTER", "What does the sign say?"),
    ("The sign says STOP in big letters.", "stop", "What does the sign say?"),
    ("The car is red.", "red", "What colour is the car?"),
    ("B12", "Gate B12", "Which gate is shown?"),
    ("Gate B 12", "B12", "Which gate is shown?"),
    ("Line 18", "18", "On which line of the file does the class begin?"),
    ("Beatles", "The Beatles", ""),
    ("wifi", "Wi-Fi", ""),
    ("Cafe Muller", "Café Müller", ""),
    ("Ben and Jerrys", "Ben & Jerry's", ""),
    ("Main St.", "Main Street", ""),
    ("https://www.example.com", "example.com", ""),
    ("No, the shop is closed.", "no", "Is the shop open?"),
    ("Yes, it is.", "Yes", "Is the shop open?"),
    ("The letter is A.", "A", "Which letter is circled?"),
    ("Das Schild zeigt Oslo.", "Oslo", ""),
    ("На табло написано Москва.", "Москва", ""),
    ("牌子上写着北京南站。", "北京南站", ""),
    ("看板は東京駅です。", "東京駅", ""),
    ("서울입니다", "서울", ""),
    ("$130.96", "130.96", ""),
    ("130.96", "$130.96", ""),
    ("The total is 130.96 dollars.", "$130.96", TOTAL),
    ("The total is $130.96, including $10 tax.", "130.96", TOTAL),
    ("The items cost 5 and 7. So the total is 12.", "12", TOTAL),
    ("5 + 7 = 12", "12", TOTAL),
    ("In frame 3, the total is 12.", "12", TOTAL),
    ("There are three apples.", "3", "How many apples are there?"),
    ("5", "5 apples", "How many apples are there?"),
    ("It is on the third floor.", "3", "Which floor is it on?"),
    ("4 dollars and 50 cents", "$4.5", ""),
    ("3,20 €", "€3.20", ""),
    ("1200", "1,200", ""),
    ("1.200,50", "1,200.5", ""),
    ("two hundred and five", "205", ""),
    ("twenty-one", "21", ""),
    ("$1.5M", "1,500,000", ""),
    ("3万", "30000", ""),
    ("٤٧", "47", ""),
    ("1/2", "0.5", ""),
    ("50 percent", "50%", ""),
    ("minus 5 degrees", "-5°C", ""),
    ("1.5 km", "1500 m", ""),
    ("1 hour 30 minutes", "90 min", ""),
    ("65 seconds", "1:05", ""),
    ("The score is 2 to 1.", "2-1", ""),
    ("21:19", "21 - 19", ""),
    ("(555) 010-4477", "5550104477", ""),
    ("It leaves at 2:30 p.m.", "14:30", ""),
    ("9 AM", "09:00", ""),
    ("March 4th, 2024", "2024-03-04", ""),
    ("It was on 4 March 2024.", "03/04/2024", ""),
    ("2024年3月4日", "4 Mar 2024", ""),
    ("March 4, 2024", "2024", "In which year?"),
]
WRONG = [
    ("$1.00", "$2.30", ""),
    ("Sample B", "sample A", ""),
    ("Sample B is a hotter one", "sample A", "Which sample is hotter?"),
    ("The kitchen is bigger than the master bedroom.", "master bedroom", BIGGER),
    ("The master bedroom is smaller.", "master bedroom", BIGGER),
    ("The master bedroom or the kitchen", "master bedroom", BIGGER),
    (BIGGER, "master bedroom", BIGGER),
    ("After Exit comes Lobby.", "Exit", 'Which sign follows the first "Exit"?'),
    ("The board doesn't show Oslo.", "Oslo", CITY),
    ('"Oslo" is not visible.', "Oslo", CITY),
    ("Oslo? No.", "Oslo", CITY),
    ("Oslo. Wait, it is Rome.", "Oslo", CITY),
    ("Oslo or Rome", "Oslo", CITY),
    ("Either Rome or Oslo.", "Oslo", CITY),
    ("Oslo, maybe Rome", "Oslo", CITY),
    ("Rome, Oslo, Lima", "Oslo", CITY),
    ("The cities are Oslo and Rome.", "Oslo", CITY),
    ("Oslo/Rome", "Oslo", CITY),
    ("1. Oslo\n2. Rome", "Oslo", CITY),
    ("EXIT\nOslo\nDepartures", "Oslo", CITY),
    ("The city is Rome. Oslo is below it.", "Oslo", CITY),
    ("Rome, which is next to Oslo.", "Oslo", CITY),
    ("Rome (Oslo)", "Oslo", CITY),
    ("Olso", "Oslo", CITY),
    ("New York", "York", CITY),
    ("York", "New York", CITY),
    ("White Sox", "Red Sox", "Which team is on the red banner?"),
    ("the guest bedroom", "bedroom", ""),
    ("Bring me the maps", "Bring me the map", SAYS),
    ("Bring me the map of the world", "Bring me the map", SAYS),
    ('It says "Welcome to the show".', "Welcome", SAYS),
    ("Do not enter", "enter", ""),
    ("There is no way to tell.", "No", "Is the shop open?"),
    ("No, I cannot tell.", "No", "Is the shop open?"),
    ("Yes and no", "Yes", "Is the shop open?"),
    ("N/A", "A", ""),
    ("A sign is shown.", "A", "Which letter is circled?"),
    ("The video shows a cat.", "video", ""),
    ("C++", "C", ""),
    ("C", "C#", ""),
    ("example.com", "example", ""),
    ("má", "mà", ""),
    ("Es ist nicht Oslo.", "Oslo", ""),
    ("不是北京", "北京", ""),
    ("北京南站", "北京", ""),
    ("北京或上海", "北京", ""),
    ("東京ではありません", "東京", ""),
    ("120", "12", ""),
    ("12.5", "12", ""),
    ("-12", "12", ""),
    ("B12", "12", ""),
    ("12:30", "12", ""),
    ("12 million", "12", ""),
    ("1 2", "12", ""),
    ("12 or 13", "12", ""),
    ("12, 13, 14", "12", ""),
    ("12 to 14", "12", ""),
    ("between 12 and 14", "12", ""),
    ("more than 12", "12", TOTAL),
    ("The subtotal is 12 and the total is 14.", "12", TOTAL),
    ("12 + 2 = 14", "12", TOTAL),
    ("2 items cost $5", "$2", ""),
    ("It is shown in frame 12.", "12", TOTAL),
    ("It appears at 12 seconds.", "12", TOTAL),
    ("No one is there.", "1", ""),
    ("The first thing is a logo.", "1", TOTAL),
    ("twenty five", "twenty", ""),
    ("102", "10²", ""),
    ("7", "007", ""),
    ("Python 3.1", "Python 3.10", ""),
    ("3.1", "3.10", "Which version is it?"),
    ("The Lakers are losing.", "Lakers", "Which team is winning?"),
    ("The Celtics are beating the Lakers.", "Lakers", "Which team is winning?"),
    ('It says "Then Celtics beat Lakers".', "Lakers", "Which team is winning?"),
    ("The bus goes from Oslo to Bergen.", "Oslo", "Which city does the bus go to?"),
    ("It was $4.99, now $3.99", "$4.99", "What is the price?"),
    ("1.2.3", "1.2", ""),
    ("€5", "$5", ""),
    ("5 kg", "5 g", ""),
    ("25°F", "25°C", ""),
    ("5", "5G", ""),
    ("1-2", "2-1", ""),
    ("2:30 am", "2:30 pm", ""),
    ("2:30", "14:30", ""),
    ("04/03/2024", "03/04/2024", ""),
    ("March 5, 2024", "2024-03-04", ""),
    ("March 2024", "2024-03-04", ""),
    ("", "Oslo", ""),
    ("?", "!", ""),
]


@pytest.mark.parametrize(("reply", "answer", "question"), RIGHT)
def test_a_reply_that_a_reader_accepts_is_right(reply, answer, question):
    assert relaxed_accuracy(reply, [answer], question) == 1


@pytest.mark.parametrize(("reply", "answer", "question"), WRONG)
def test_a_reply_that_a_reader_rejects_is_wrong(reply, answer, question):
    assert relaxed_accuracy(reply, [answer], question) == 0


def test_any_reference_counts():
    assert relaxed_accuracy("It is Munich.", ["München", "Munich"]) == 1


PIECES = st.sampled_from(
    [*"0159 .,:-/$%\n\"'(İſ²½", "may", "one", " or ", "pm", "km", "北", "first"]
)
TEXTS = st.text(max_size=30) | st.lists(PIECES, max_size=12).map("".join)


@given(TEXTS, TEXTS, TEXTS)
def test_any_text_scores_zero_or_one(reply, answer, question):
    assert relaxed_accuracy(reply, [answer], question) in {0, 1}
    assert relaxed_accuracy(f"{reply} {answer}", [answer], f"{question} {answer}") in {0, 1}


@given(st.integers(-(10**7), 10**7), st.integers(-(10**7), 10**7))
def test_a_number_in_a_sentence_is_right_only_if_it_is_equal(said, true):
    assert relaxed_accuracy(f"The total is {said:,}.", [str(said)], TOTAL) == 1
    assert relaxed_accuracy(f"The total is {said:,}.", [str(true)], TOTAL) == (said == true)
