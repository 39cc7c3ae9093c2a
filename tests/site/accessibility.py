"""Checks an open page with axe-core."""


def violations(page):
    """Each broken rule with the elements that break it. The content policy does not apply to `evaluate`."""
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page).response["violations"]
    return {rule["id"]: [node["html"][:200] for node in rule["nodes"]] for rule in found}
