from collections import Counter

from searchcrawler.utils.counting import forget_rarest


def test_the_commonest_keep_their_counts_though_no_key_is_single():
    counts = Counter()
    for number in range(1000):
        counts.update([number, number, "menu"])
        forget_rarest(counts, 20)
        assert len(counts) <= 20
    assert counts["menu"] == 1000
