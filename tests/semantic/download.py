"""Downloads the model that these tests need: python -m tests.semantic.download"""

from searchcrawler.search.semantic.models import choose_model

if __name__ == "__main__":
    choose_model(None, True, "", print)
