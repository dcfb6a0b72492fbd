import pytest

from reeltext.study.privacy import is_personal, public_id, public_url, without_addresses
from tests.support.items import a_question, a_video

HOST = "https://videos.example"


@pytest.mark.parametrize(
    ("given", "published", "lacks_something"),
    [
        ("/watch?v=aqz-KE-bpKQ&si=Zx81&t=4s", "/watch?v=aqz-KE-bpKQ", False),
        ("/video/7312345678901234567", "/video/7312345678901234567", False),
        ("/File:Caf%C3%A9_sign.webm#t=3", "/File:Caf%C3%A9_sign.webm", False),
        ("/a.mp4?X-Amz-Signature=9f&X-Amz-Credential=AK", "/a.mp4", True),
        ("/a.mp4?sv=2024&se=2027&sp=r&sig=x%3D", "/a.mp4", True),
        ("/get?id=7&k=hunter2", "/get?id=7", True),
        ("/get?id=7;token=hunter2", "/get", True),
        ("/a.mp4?hunter2", "/a.mp4", True),
        ("/uc?id=1aB3dE5gH7jK9mN1pQ3sT5vW7", None, True),
        ("/exp=1799~hmac=9f/a.mp4", None, True),
        ("/a.mp4;jsessionid=7", None, True),
        ("/s/q7Xk2Lm9Pz4Rt8Vw1Yb5Nc3D/a.mp4", None, True),
        ("/0b1c2d3e-aaaa-bbbb-cccc-0123456789ab/a.mp4", None, True),
        ("/jo%40example.com/a.mp4", None, True),
    ],
)
def test_a_url_keeps_only_what_names_its_video(given, published, lacks_something):
    assert public_url(HOST + given) == (published and HOST + published, lacks_something)


def test_a_urls_password_goes():
    assert public_url("https://me:p%40ss@videos.example/a") == (f"{HOST}/a", True)


@pytest.mark.parametrize(
    ("source", "name", "published"),
    [
        ("/v/call jo@example.com.mp4", "call_jo_example.com-01234567", "video-01234567"),
        ("/v/call jo@example.com.mp4", "my-own-id", "my-own-id"),
        ("/v/VID_20240101_1234567890.mp4", "vid-01234567", "vid-01234567"),
    ],
)
def test_an_id_that_was_made_from_a_private_name_is_replaced(source, name, published):
    assert public_id(a_video(1, source=source, video_id=name, key="0123456789")) == published


def test_an_item_is_personal_by_any_of_its_texts_unless_it_is_known_to_be_public():
    number = {"answers": ("B12", "202-555-0143")}
    assert is_personal(a_question(**number))
    assert is_personal(a_question(scene="a mail to jo@example.com"))
    assert not is_personal(a_question())
    assert not is_personal(a_question(**number, tags=("public",)))
    assert not is_personal(a_question(**number, dataset="ocrbench"))


def test_a_message_loses_its_urls_and_paths():
    message = "1/2 failed: https://me:pw@videos.example/a?t=x in /home/jo/my clips/a.mp4"
    assert without_addresses(message) == "1/2 failed: videos.example in its file"
