import random

import pytest

# Model-written, for these tests alone.
WORDINGS = {
    "login": """I can't log in any more;It won't let me sign in;Login fails every time;
        Unable to sign into my account;Signing in does not work;
        I am locked out and cannot log in""",
    "ads": """There are far too many ads;Adverts pop up constantly;The ads never stop;
        So many adverts;An ad after every single tap;It is stuffed with ads""",
    "no ads": """I love that there are no ads;No adverts at all, lovely;Nice to have no ads;
        It is completely ad free, which is great;
        Great that it has no adverts;Happily there are no ads""",
    "battery": """It drains my battery;The battery runs down so fast with it;
        Eats my phone's battery;Terrible battery drain;It kills the battery in an hour;
        Uses way too much battery""",
    "dark": """Please add a dark mode;I wish it had a dark theme;Could we get a night mode;
        It needs a dark mode;Add a dark theme please;Would like a dark mode option""",
    "verdict": """Zorbly is awful;Terrible app;Zorbly is the worst;Awful, just awful;
        Zorbly is rubbish;Worst app ever""",
    "service": """The customer service is terrible;Awful customer service;Very poor support;
        Their support is really bad;Customer service was dreadful;Worst customer service""",
    "refund": """My refund never arrived;Still waiting for my refund;They have not refunded me;
        I never got my money back;The refund has not come through;No refund after six weeks""",
}
OPENINGS = "I have a tablet.", "I joined in May.", "My sister uses Zorbly.", "I live in Leeds."


@pytest.fixture(scope="session")
def feedback():
    """Texts for some subjects, each wording so many times, and the subject of each."""

    def written(*subjects, times=3, seed=0):
        choose = random.Random(seed)
        rows = [
            (f"{choose.choice(OPENINGS)} I am {choose.randint(18, 80)}. {text.strip()}.", subject)
            for subject in subjects
            for text in WORDINGS[subject].split(";") * times
        ]
        return [text for text, _ in rows], [subject for _, subject in rows]

    return written
