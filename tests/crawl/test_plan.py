"""Which of a run's seeds decides on a URL and its host."""

from searchcrawler.crawl.plan import Plan, RunOptions
from searchcrawler.frontier.records import Lease
from searchcrawler.urls.scope import Rules, Seed, SiteOptions

SITE = "https://a.test"


def plan_of(*seeds, **run):
    plan = Plan()
    plan.run = RunOptions(**run)
    for seed in seeds:
        plan.set_seed(seed)
    return plan


def lease(url, seed):
    return Lease(1, url, seed.id, 1, 0, False, 0, False, 0)


def test_the_innermost_seed_decides_whichever_found_the_link():
    whole = Seed(1, (f"{SITE}/",))
    blog = Seed(2, (f"{SITE}/blog/",), Rules(deny="draft", max_depth=2))
    plan = plan_of(whole, blog)
    for finder in (whole, blog):
        assert plan.seed_for(f"{SITE}/blog/a", 1, finder) == blog
        assert plan.seed_for(f"{SITE}/blog/draft", 1, finder).reason == "deny"
        assert plan.seed_for(f"{SITE}/draft", 1, finder) == whole
        assert plan.seed_for(f"{SITE}/blog/deep", 3, finder) == whole
    assert plan.owner_of(lease(f"{SITE}/blog/a", whole)) == blog


def test_two_seeds_of_one_folder_each_take_what_they_allow():
    first, second = Seed(1, (f"{SITE}/a",), Rules(allow="x")), Seed(2, (f"{SITE}/b",), Rules(allow="y"))
    assert plan_of(first, second).seed_for(f"{SITE}/y", 1, first) == second


def test_a_host_goes_at_the_pace_of_its_slowest_site_unless_the_run_sets_one():
    slow = Seed(1, (f"{SITE}/a/",), options=SiteOptions(delay=2, concurrency=8))
    quick = Seed(2, (f"{SITE}/b/",), options=SiteOptions(delay=0, concurrency=1))
    other = Seed(3, ("https://b.test/",))
    plan = plan_of(slow, quick, other)
    assert plan.pace(lease(quick.url, quick)) == (2, 1)
    assert plan.pace(lease(other.url, other)) == (None, None)
    assert plan.pace(lease("https://c.test/", slow)) == (2, 8)
    assert plan_of(slow, quick, delay=0, concurrency=3).pace(lease(slow.url, slow)) == (0, 3)


def test_a_site_confirms_only_its_own_removals():
    seeds = Seed(1, (f"{SITE}/a/",), options=SiteOptions(confirm_removal=True)), Seed(2, (f"{SITE}/b/",))
    assert [plan_of(*seeds).confirms_removal(keys) for keys in ([1], [2], [1, 2])] == [True, False, False]
    assert plan_of(*seeds, confirm_removal=True).confirms_removal([2])
