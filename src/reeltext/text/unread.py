"""Text that the detector finds and the recogniser cannot read."""


def warning(video: str, time: float, setting: str) -> str:
    return (
        f"{video} shows text that could not be read, first at {time:g} s, probably in another "
        f"script. Name its language with {setting}."
    )
