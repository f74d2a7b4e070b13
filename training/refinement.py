"""A second round, for the signals that one round of distillation leaves weakest."""

from tenor.opinions.model import Arrays

# The teacher's further passes. Restaurants keep it to SemEval's rules outside one domain.
SHARPEN = {"semeval14-laptops": 3, "tweeteval-irony": 1.5, "semeval14-restaurants": 0.5}
# The sharpened teacher judges these again.
REJUDGED = ("semeval14-laptops", "mabsa-laptop", "tweeteval-irony", "written")
# The student's passes over judged examples. Every other source gets REPLAY of its first passes.
PASSES = {
    "semeval14-laptops": 4,
    "mabsa-laptop": 2,
    "tweeteval-irony": 3,
    "written": 3,
    "unlabelled": 0.15,
}
REPLAY = 0.33
LABELS_ALONE = {"subj": 1.5, "tweeteval-offensive": 0.15}
REFINED_SHARE = 0.65


def averaged(distilled: Arrays, refined: Arrays) -> Arrays:
    """Between the two rounds' weights lies a model that validates better than either."""
    return {
        name: (REFINED_SHARE * each.astype("f4") + (1 - REFINED_SHARE) * distilled[name]).astype(
            each.dtype
        )
        for name, each in refined.items()
    }
