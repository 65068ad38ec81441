from tests.crawl.test_access import self_signed

__all__ = ["self_signed"]
